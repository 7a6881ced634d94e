package project

import (
	"regexp"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
)

var dotenvKey = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?["']?([\w.]+)["']?[ \t]*=`)

// DotenvKeys lists the names that .env sets, in its order. A file that cannot be read has none.
func (p Project) DotenvKeys() (keys []string) {
	text, _ := bounded.Written.ReadFile(p.Path(".env"))
	for _, match := range dotenvKey.FindAllSubmatch(charset.ToUTF8(text), -1) {
		keys = append(keys, string(match[1]))
	}
	return keys
}
