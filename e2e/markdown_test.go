package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// repoFile reads a file by its path from the repository's root.
func repoFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", name))
	must(t, err)
	return string(data)
}

// manualPages gives the README and each page of docs/, by path.
func manualPages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../docs/*.md")
	must(t, err)
	pages := map[string]string{"README.md": repoFile(t, "README.md")}
	for _, path := range paths {
		name := strings.TrimPrefix(path, "../")
		pages[name] = repoFile(t, name)
	}
	return pages
}

// captures gives the first group of each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func codeBlocks(page, language string) []string {
	return captures("(?ms)^```"+language+"\n(.*?)^```", page)
}

// section gives what stands under a second-level heading.
func section(page, heading string) string {
	_, rest, _ := strings.Cut(page, "\n## "+heading+"\n")
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}

func firstColumn(table string) string {
	return strings.Join(captures(`(?m)^\| ([^|]*)`, table), "\n")
}

// anchors gives the fragments that GitHub makes of a page's headings.
func anchors(page string) (found []string) {
	for _, heading := range captures(`(?m)^#+ (.*)`, page) {
		found = append(found, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return found
}
