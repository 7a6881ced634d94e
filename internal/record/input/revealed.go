package input

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

const (
	// minTelling is the length from which a value does not stand in a name by chance.
	minTelling = 12
	// minTellingSecret is that for a secret, in a name that a test makes up.
	minTellingSecret = 4
)

// PrivateValues lists the texts that would give away a variable or a .env key which the repository does not spell out:
// its value, and a URL's password and host. Variables of the machine and of PHP count only if they are named like secrets.
func (s Sources) PrivateValues() (private []Secret) {
	environment, pairs := NewEnvironment(nil, s.Incidental), slices.Clone([]string(s.Env))
	for _, file := range s.rootFiles(".env", ".env.*") {
		if file == ".env" || !s.isInRepository(file) {
			pairs = append(pairs, DotenvPairs(s.readSmall(file))...)
		}
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		var texts []string
		switch {
		case matches(strings.Fields(volatile), name) || slices.Contains(noSecret, strings.ToLower(value)):
			continue
		case secretName.MatchString(name):
			texts = []string{value}
		case !environment.IsIncidental(name) && !environment.IsUniversal(name):
			texts = slices.DeleteFunc([]string{value, hostIn(value)}, func(text string) bool { return len(text) < minTelling })
		}
		texts = slices.DeleteFunc(append(texts, passwordIn(value)), func(text string) bool { return len(text) < minTellingSecret })
		if len(texts) == 0 || len(s.unpublished([]Secret{{name, value}})) == 0 {
			continue
		}
		for _, text := range texts {
			for _, spelling := range slices.Compact([]string{text, url.PathEscape(text), url.QueryEscape(text)}) {
				private = append(private, Secret{name, spelling})
			}
		}
	}
	return private
}

func hostIn(value string) string {
	address, _ := url.Parse(value)
	return cmp.Or(address, &url.URL{}).Hostname()
}

// RevealedBy names a variable whose private text stands in the fact, if any does. Hosts and methods' names are recorded
// in lower case, and some values are more than a hash, as a table's has the options of its migration.
func RevealedBy(key Key, value string, private []Secret) string {
	whole := strings.ToLower(key.Name + "\t" + value)
	// A short secret is looked for only here, since it may stand in any other text by chance.
	madeUp := ""
	if key.Kind == Link {
		madeUp = whole
	} else if slices.Contains([]Kind{Request, Command, Exists, Wrote, Why}, key.Kind) {
		madeUp = strings.ToLower(key.Name)
	}
	for _, secret := range private {
		text := madeUp
		if len(secret.Value) >= minTelling {
			text = whole
		}
		if strings.Contains(text, strings.ToLower(secret.Value)) {
			return secret.Name
		}
	}
	return ""
}
