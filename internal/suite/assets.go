package suite

import (
	"slices"
	"strings"
	"sync"

	"probe/internal/project"
	"probe/internal/project/ignore"
	"probe/internal/project/tree"
)

// inert files matter only to a test that is seen to read them, or that may read any file at all.
const inert = `
	*.md *.mdx *.rst /docs/ /LICENSE* /CHANGELOG* /CODEOWNERS /.env.example /probe.yaml /probe-ledger.yaml /.phpunit.result.cache
	*.js *.mjs *.cjs *.jsx *.ts *.tsx *.vue *.svelte *.css *.scss *.sass *.less
	package.json package-lock.json yarn.lock pnpm-lock.yaml bun.lock* tsconfig*.json jsconfig.json .nvmrc .npmrc .eslintrc* .prettier*
	.gitignore .gitattributes .gitkeep .editorconfig /.github/ /.gitlab/ /.gitlab-ci.yml /.circleci/ /pint.json /phpstan*.neon*
	/.idea/ /.vscode/ /.zed/ /.claude/ /.cursor/ .DS_Store *.sw[nop] *~ .#* *.log`

// assetCache keeps the lists of assets and links while the project's names and the rules hold.
type assetCache struct {
	mu      sync.Mutex
	names   tree.Hash
	ignores []string
	key     tree.Hash
	files   []string
	links   []string
	// ignored is the rules of git, and harmless those and the inert patterns.
	ignored, harmless *ignore.Rules
}

// assetPaths lists the files that are not PHP, and the links, less those that are inert or ignored by git.
func (s *session) assetPaths() (files, links []string) {
	c := &s.assets
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names != s.snapshot.Names {
		c.names, c.ignores = s.snapshot.Names, ignore.Files(s.snapshot)
	}
	digest := tree.NewDigest()
	digest.Add(slices.Concat([]string{string(c.names)}, s.call.Config.Inert, s.snapshot.Links)...)
	for _, file := range c.ignores {
		digest.Add(string(s.scanner.Hash(s.call.Project.Path(file))))
	}
	if key := digest.Sum(); key != c.key {
		c.key, c.files = key, nil
		c.ignored, c.harmless = ignore.Load(s.call.Project.Root, s.snapshot), ignore.Load(s.call.Project.Root, s.snapshot)
		c.harmless.Add(".", slices.Concat(strings.Fields(inert), s.call.Config.Inert)...)
		for _, file := range s.snapshot.Files {
			if !file.IsPHP() && !c.harmless.Match(file.Path) {
				c.files = append(c.files, file.Path)
			}
		}
		c.links = slices.DeleteFunc(slices.Clone(s.snapshot.Links), c.harmless.Match)
	}
	return c.files, c.links
}

// isHarmless reports whether a file is inert or ignored.
func (s *session) isHarmless(file string) bool {
	s.assetPaths()
	s.assets.mu.Lock()
	defer s.assets.mu.Unlock()
	return s.assets.harmless.Match(file)
}

// disposable returns a test for the files that are not the team's work: those that git ignores, and Laravel's storage.
func (s *session) disposable() func(file string) bool {
	s.assetPaths()
	return func(file string) bool {
		s.assets.mu.Lock()
		defer s.assets.mu.Unlock()
		return (s.toolchain.Laravel && project.Under(file, "storage")) || s.assets.ignored.Match(file)
	}
}
