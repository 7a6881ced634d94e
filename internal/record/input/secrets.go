package input

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"probe/internal/base/bounded"
)

// A record must tell whether a value is the same, so whoever has the record can test guesses against it.
// No hash is slow enough for a PIN. What may hold such a secret is hashed with a key that stays out of the cache.

const minCacheKey = 24

const (
	templates = `.env*.example .env*.dist .env*.sample`
	// published matches the files whose values the whole team knows, if the repository has them.
	published = templates + ` .env.testing .env.ci phpunit*.xml* *.y*ml .*/*.y*ml .github/workflows/*`
)

// secrets is a call's guessable secrets, and the key that hides them.
type secrets struct {
	// inEnvironment and inDotenv name those that the repository does not spell out.
	inEnvironment, inDotenv []string
	// referring names the .env keys whose values refer to others, so that their hashes may cover a secret.
	referring []string
	key       string
	// isShared means that the user gave the key, so other machines have it too.
	isShared bool
}

// Stored is a value as a record has it. Records go to CI's caches, so one that may come from a secret is keyed or stretched.
// The salt is the list of packages: every checkout has it, few projects share it, and no record outlives it.
func (v *Values) Stored(key Key, value string) string {
	switch {
	case v.NeedsCacheKey(key):
		return Keyed(key, value, v.secrets().key)
	case key.MayHoldSecret():
		return v.sources.Stretcher.Value(key, value, v.Value(Packages.Key()))
	}
	return value
}

// NeedsCacheKey reports whether the key's value is hashed with the secret key.
func (v *Values) NeedsCacheKey(key Key) bool {
	if key.Kind != Config && !key.MayHoldSecret() {
		return false
	}
	found := v.secrets()
	switch {
	case found.isShared:
		return true
	case key.Kind == Variable:
		return slices.Contains(found.inEnvironment, key.Name)
	case key.Kind == Dotenv:
		return slices.Contains(found.inDotenv, key.Name) || (len(found.inDotenv) > 0 && slices.Contains(found.referring, key.Name))
	case key.Kind == AllVariables:
		return len(found.inEnvironment) > 0
	case key.Kind == Config:
		return slices.ContainsFunc(found.inEnvironment, v.sources.Boots.AnyMayRead) || slices.ContainsFunc(found.inDotenv, v.sources.Boots.AnyMayRead)
	case key.IsMigrated() || (key.Kind == File && !IsDotenv(key.Name)):
		// Seeded rows and the cached config may have values from both.
		return found.key != ""
	}
	return len(found.inDotenv) > 0
}

// MachineKeyNotice says, in CI, that the next job's machine cannot check values for which NeedsCacheKey holds. It is empty if it can.
func (v *Values) MachineKeyNotice() string {
	found := v.secrets()
	if !v.sources.Env.Truthy("CI") || found.isShared {
		return ""
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(found.inEnvironment, found.inDotenv))))
	return fmt.Sprintf("Tests that may read %s are reused only on this machine, since so short a secret could be guessed from the cache. "+
		"To reuse them in every job, set %s to a secret of %d or more random characters.", strings.Join(names, ", "), KeyVariable, minCacheKey)
}

func (s Sources) findSecrets() secrets {
	return s.secretsWith(append(s.rootFiles(".env", ".env.testing"), s.otherDotenvFiles()...))
}

// SharedKey is the key that the user gave, if it is long enough.
func (s Sources) SharedKey() string {
	if given := s.Env.Get(KeyVariable); len(given) >= minCacheKey {
		return given
	}
	return ""
}

func (s Sources) secretsWith(dotenvFiles []string) secrets {
	if given := s.SharedKey(); given != "" {
		return secrets{key: given, isShared: true}
	}
	found := secrets{inEnvironment: s.unpublished(Guessable(s.Env))}
	for _, file := range dotenvFiles {
		pairs := DotenvPairs(s.readSmall(file))
		found.inDotenv = append(found.inDotenv, s.unpublished(Guessable(pairs))...)
		for _, pair := range pairs {
			name, value, _ := strings.Cut(pair, "=")
			if strings.Contains(value, "${") {
				found.referring = append(found.referring, name)
			}
		}
	}
	if len(found.inEnvironment)+len(found.inDotenv) > 0 {
		found.key = s.Project.MachineKey()
	}
	return found
}

// otherDotenvFiles lists those that the app boots with in place of the usual two, such as .env.ci, unless the repository has them.
func (s Sources) otherDotenvFiles() []string {
	files, _ := s.Boots.Dotenv()
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return file == ".env" || file == ".env.testing" || s.isInRepository(file) })
}

// isInRepository reports whether the whole team has each value of a .env file.
func (s Sources) isInRepository(file string) bool {
	text, isShared := s.teamsText(file)
	known := DotenvPairs(text)
	return isShared && !slices.ContainsFunc(DotenvPairs(s.readSmall(file)), func(pair string) bool { return !slices.Contains(known, pair) })
}

// teamsText is a file as the whole team has it, which is without any edit that is not committed. Where git does not keep the project,
// the team is taken to have any file that is not ignored, apart from the .env files that an app loads: those are where private values go.
func (s Sources) teamsText(file string) (text []byte, isShared bool) {
	if s.IsDisposable(file) {
		return nil, false
	}
	switch tracked := s.Tracked(); {
	case tracked[file]:
		return s.Committed(file), true
	case tracked == nil && (!strings.HasPrefix(file, ".env") || matches(strings.Fields(templates), file)):
		return s.readSmall(file), true
	}
	return nil, false
}

// unpublished names the secrets that are not in the project's settings or CI files. A hash of any other gives nothing away.
func (s Sources) unpublished(candidates []Secret) (names []string) {
	if len(candidates) == 0 {
		return nil
	}
	for _, file := range s.rootFiles(strings.Fields(published)...) {
		text := s.readSmall(file)
		// This spares a start of git where the file has none of them.
		if slices.ContainsFunc(candidates, func(secret Secret) bool { return secret.SpelledIn(text) }) {
			shared, _ := s.teamsText(file)
			candidates = slices.DeleteFunc(candidates, func(secret Secret) bool { return secret.SpelledIn(text) && secret.SpelledIn(shared) })
		}
	}
	for _, secret := range candidates {
		names = append(names, secret.Name)
	}
	return names
}

func (s Sources) rootFiles(patterns ...string) (files []string) {
	for _, pattern := range patterns {
		// The patterns are well formed.
		matches, _ := fs.Glob(os.DirFS(s.Project.Root), pattern)
		files = append(files, matches...)
	}
	return files
}

// readSmall gives no text for a file that cannot be read.
func (s Sources) readSmall(file string) []byte {
	text, _ := bounded.Written.ReadFile(s.Project.Path(file))
	return text
}
