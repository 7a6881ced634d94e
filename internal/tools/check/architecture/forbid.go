package architecture

import (
	"bytes"
	"slices"
	"strings"
)

const facades = `Illuminate\Support\Facades\`

type violation struct {
	name string
	line int
}

// violations has each forbidden name once for each line that uses it.
func violations(file string, source []byte, forbidden []string) (found []violation) {
	for _, u := range usesIn(file, source) {
		for _, rule := range forbidden {
			name, banned := u.bannedBy(rule)
			if !banned {
				continue
			}
			if v := (violation{name, 1 + bytes.Count(source[:u.offset], []byte("\n"))}); !slices.Contains(found, v) {
				found = append(found, v)
			}
			break
		}
	}
	return found
}

// bannedBy takes the name of a class, a function or a namespace, and returns the name that it bans.
func (u use) bannedBy(rule string) (string, bool) {
	rule, onlyFunction := strings.CutSuffix(strings.TrimPrefix(rule, `\`), "()")
	rule = strings.TrimSuffix(strings.TrimSuffix(rule, "*"), `\`)
	// `request` is the helper, and `Request` the facade.
	if onlyFunction || rule == strings.ToLower(rule) && (isFacade(rule) || rule == "str") {
		return u.name, u.function && strings.EqualFold(u.name, rule)
	}
	name := u.name
	if !u.function {
		name = behindFacade(name)
	}
	return name, strings.EqualFold(name, behindFacade(rule)) || strings.HasPrefix(strings.ToLower(name), strings.ToLower(rule)+`\`)
}

// behindFacade sees through the global aliases of Laravel, and through its real-time facades.
func behindFacade(class string) string {
	switch name := strings.ToLower(class); {
	case isFacade(name):
		return facades + class
	case name == "eloquent":
		return `Illuminate\Database\Eloquent\Model`
	case slices.Contains([]string{"arr", "benchmark", "js", "number", "str", "uri"}, name):
		return `Illuminate\Support\` + class
	}
	return strings.TrimPrefix(class, `Facades\`)
}

func isFacade(name string) bool {
	const aliases = " app artisan auth blade broadcast bus cache concurrency config context cookie crypt date db event file gate hash http image lang log mail" +
		" notification password process queue ratelimiter redirect request response route schedule schema session storage url validator view vite "
	return strings.Contains(aliases, " "+strings.ToLower(name)+" ")
}
