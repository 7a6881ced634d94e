package input

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// minStrong is the length from which a secret is taken to be random, so that a slow hash protects it.
const minStrong = 20

var (
	secretName = regexp.MustCompile(`(?i)PASSW|SECRET|(^|_)(PASS(PHRASE|CODE)?|PWD?|PIN|OTP|(API)?KEY|TOKEN|SALT|AUTH|CREDENTIALS?)\d*$`)
	assignment = regexp.MustCompile(`(?m)^(?:\x{FEFF})?[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^\s#]*))`)
	// noSecret has the values that say that there is none.
	noSecret = []string{"", "null", "(null)", "true", "false", "0", "1"}
)

// Secret is a variable whose value could be found by trying guesses against any hash of it.
type Secret struct{ Name, Value string }

// Guessable returns the short secrets among NAME=VALUE pairs: those named as one, and the passwords in URLs.
func Guessable(pairs []string) (secrets []Secret) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		secret := passwordIn(value)
		if secret == "" && secretName.MatchString(name) && !matches(strings.Fields(volatile), name) {
			secret = value
		}
		if len(secret) < minStrong && !slices.Contains(noSecret, strings.ToLower(secret)) && !strings.HasPrefix(secret, "${") {
			secrets = append(secrets, Secret{name, value})
		}
	}
	return secrets
}

func passwordIn(value string) string {
	address, err := url.Parse(value)
	if err != nil {
		return ""
	}
	password, _ := address.User.Password()
	return password
}

// DotenvPairs returns what the text of a .env file sets, as NAME=VALUE.
func DotenvPairs(text []byte) (pairs []string) {
	for _, match := range assignment.FindAllStringSubmatch(string(text), -1) {
		pairs = append(pairs, match[1]+"="+match[2]+match[3]+match[4])
	}
	return pairs
}

// SpelledIn reports whether the text gives the variable this value, as a .env, YAML or PHPUnit file would.
func (s Secret) SpelledIn(text []byte) bool {
	// A value that is not UTF-8 is no pattern, and counts as not spelled out.
	found, _ := regexp.Match(`(?m)\b`+regexp.QuoteMeta(s.Name)+`["']?\s*(value)?[=:]\s*["']?`+regexp.QuoteMeta(s.Value)+`($|["'\s])`, text)
	return found
}
