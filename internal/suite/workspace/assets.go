package workspace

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
	*.md *.mdx *.rst /docs/ /LICENSE* /CHANGELOG* /CODEOWNERS /.env.example /probe.yaml /probe-ledger.yaml /probe-quarantine.yaml /.phpunit.result.cache
	*.js *.mjs *.cjs *.jsx *.ts *.tsx *.vue *.svelte *.css *.scss *.sass *.less
	package.json package-lock.json yarn.lock pnpm-lock.yaml bun.lock* tsconfig*.json jsconfig.json .nvmrc .npmrc .eslintrc* .prettier*
	.gitignore .gitattributes .gitkeep .editorconfig /.github/ /.gitlab/ /.gitlab-ci.yml /.circleci/ /pint.json /phpstan*.neon*
	/.idea/ /.vscode/ /.zed/ /.claude/ /.cursor/ .DS_Store *.sw[nop] *~ .#* *.log`

// Assets tells the files that may matter to a test unseen from those that cannot. It is safe for concurrent use.
type Assets struct {
	// Files are those that are not PHP, and Links the symbolic links, less what is inert or ignored by git.
	Files, Links []string

	// mu guards the rules, which cache their answers.
	mu sync.Mutex
	// ignored is the rules of git, and harmless those and the inert patterns.
	ignored, harmless *ignore.Rules
}

// Assets reads the rules when it is first called.
func (w *Workspace) Assets() *Assets { return w.assets() }

// IsHarmless reports whether a file is inert or ignored.
func (w *Workspace) IsHarmless(file string) bool {
	assets := w.Assets()
	assets.mu.Lock()
	defer assets.mu.Unlock()
	return assets.harmless.Match(file)
}

// IsDisposable reports whether a file is not the team's work: git ignores it, or it is in Laravel's storage.
func (w *Workspace) IsDisposable(file string) bool {
	assets := w.Assets()
	assets.mu.Lock()
	defer assets.mu.Unlock()
	return (w.Settings.Toolchain.Laravel && project.Under(file, "storage")) || assets.ignored.Match(file)
}

// assetCache keeps the last Assets while the project's names and the rules hold.
type assetCache struct {
	mu sync.Mutex
	// ruleFiles are the .gitignore files of the snapshot that had these names.
	names     tree.Hash
	ruleFiles []string
	key       tree.Hash
	last      *Assets
}

func (w *Workspace) findAssets() *Assets {
	c, snapshot := &w.reader.assets, w.Snapshot
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names != snapshot.Names {
		c.names, c.ruleFiles = snapshot.Names, ignore.Files(snapshot)
	}
	digest := tree.NewDigest()
	digest.Add(slices.Concat([]string{string(c.names)}, w.Config.Inert, snapshot.Links)...)
	for _, file := range c.ruleFiles {
		digest.Add(string(w.reader.scanner.Hash(w.Project.Path(file))))
	}
	if key := digest.Sum(); key != c.key {
		c.key, c.last = key, sortAssets(w.Project.Root, snapshot, w.Config.Inert)
	}
	return c.last
}

func sortAssets(root string, snapshot *tree.Snapshot, moreInert []string) *Assets {
	assets := &Assets{ignored: ignore.Load(root, snapshot), harmless: ignore.Load(root, snapshot)}
	assets.harmless.Add(".", slices.Concat(strings.Fields(inert), moreInert)...)
	for _, file := range snapshot.Files {
		if !file.IsPHP() && !assets.harmless.Match(file.Path) {
			assets.Files = append(assets.Files, file.Path)
		}
	}
	assets.Links = slices.DeleteFunc(slices.Clone(snapshot.Links), assets.harmless.Match)
	return assets
}
