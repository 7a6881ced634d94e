package suite

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/record/input"
)

// A record must tell whether a value is the same, so whoever has the record can test guesses against it.
// No hash is slow enough for a PIN. What may hold such a secret is hashed with a key that stays out of the cache.

const shortestCacheKey = 24

// secrets is a call's guessable secrets, and the key that hides them.
type secrets struct {
	// inEnvironment and inDotenv name those that the repository does not spell out.
	inEnvironment, inDotenv []string
	key                     string
	// isShared means that the user gave the key, so other machines have it too.
	isShared bool
}

func (s *session) findSecrets() secrets {
	given := s.call.Env.Get(input.KeyVariable)
	if len(given) >= shortestCacheKey {
		return secrets{key: given, isShared: true}
	}
	found := secrets{inEnvironment: s.unpublished(input.Guessable(s.call.Env))}
	for _, file := range s.rootFiles(".env", ".env.testing") {
		found.inDotenv = append(found.inDotenv, s.unpublished(input.Guessable(input.DotenvPairs(s.readSmall(file))))...)
	}
	if len(found.inEnvironment)+len(found.inDotenv) > 0 {
		found.key = s.call.Project.MachineKey()
	}
	return found
}

// unpublished names the secrets that are not in the project's settings or CI files. A hash of any other gives nothing away.
func (s *session) unpublished(candidates []input.Secret) (names []string) {
	if len(candidates) == 0 {
		return nil
	}
	isIgnored := s.disposable()
	for _, file := range s.rootFiles(".env.example", ".env.testing", ".env.ci", "phpunit*.xml*", "*.y*ml", ".*/*.y*ml", ".github/workflows/*") {
		if !isIgnored(file) {
			text := s.readSmall(file)
			candidates = slices.DeleteFunc(candidates, func(secret input.Secret) bool { return secret.SpelledIn(text) })
		}
	}
	for _, secret := range candidates {
		names = append(names, secret.Name)
	}
	return names
}

func (s *session) rootFiles(patterns ...string) (files []string) {
	for _, pattern := range patterns {
		// The patterns are well formed.
		matches, _ := fs.Glob(os.DirFS(s.call.Project.Root), pattern)
		files = append(files, matches...)
	}
	return files
}

// readSmall gives no text for a file that cannot be read.
func (s *session) readSmall(file string) []byte {
	text, _ := bounded.Written.ReadFile(s.call.Project.Path(file))
	return text
}

// needsKey reports whether the key's value is hashed with the secret key.
func (p *present) needsKey(key string) bool {
	kind, name := input.Split(key)
	if kind != input.Config && !input.MayHoldSecret(key) {
		return false
	}
	found := p.secrets()
	switch {
	case found.isShared:
		return true
	case kind == input.Variable:
		return slices.Contains(found.inEnvironment, name)
	case key == input.AllVariables:
		return len(found.inEnvironment) > 0
	case kind == input.Config:
		return slices.ContainsFunc(found.inEnvironment, p.configReads) || slices.ContainsFunc(found.inDotenv, p.configReads)
	case kind == input.File && !strings.HasPrefix(path.Base(name), ".env"):
		// The cached config has values from both.
		return found.key != ""
	}
	return len(found.inDotenv) > 0
}

// configReads reports whether the variable may have gone into the config, in any way of booting.
func (p *present) configReads(variable string) bool {
	boots := append(slices.Collect(maps.Values(p.ways)), p.boot)
	return slices.ContainsFunc(boots, func(boot *task.Boot) bool { return boot == nil || asks(boot, variable) })
}

// noticeMachineKey says, in CI, that the next job's machine cannot check some of the draft's records.
func (p *present) noticeMachineKey(draft *record.Book) {
	if !p.call.Env.Truthy("CI") || p.secrets().isShared || len(draft.Keys(p.needsKey)) == 0 {
		return
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.secrets().inEnvironment, p.secrets().inDotenv))))
	p.notice(fmt.Sprintf("Tests that may read %s are reused only on this machine, since so short a secret could be guessed from the cache. "+
		"To reuse them in every job, set %s to a secret of %d or more random characters.", strings.Join(names, ", "), input.KeyVariable, shortestCacheKey))
}
