package verdicts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"probe/internal/base/fault"
)

// The verdicts.
const (
	RealGap    = "real-gap"
	Equivalent = "equivalent"
	LowValue   = "low-value"
)

var (
	idForm      = regexp.MustCompile(`^m[0-9a-f]{12}$`)
	underscores = strings.NewReplacer("-", "_", " ", "_")
	dateForm    = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)(?:[Tt ]\d\d?:\d\d.*)?$`)
)

// Entry is the verdict on one mutant. Only ID and Verdict are needed; File, Scope, Change and Code are there for people.
type Entry struct {
	ID, File, Scope, Change, Code           string
	Verdict, Rationale, SuggestedTestIntent string
	// Judged and WaivedUntil are dates in the form 2006-01-02, or empty.
	Judged, WaivedUntil string
}

// field is a key of an entry and its value.
type field struct {
	key   string
	value *string
}

// fields are in the order in which they are written. An entry ends on its own words, and not on the date: git moves lines that
// end both sides of a conflict out of it, and keeping both sides would then leave one entry without them.
func (e *Entry) fields() []field {
	return []field{
		{"id", &e.ID}, {"file", &e.File}, {"scope", &e.Scope}, {"change", &e.Change}, {"code", &e.Code}, {"verdict", &e.Verdict},
		{"judged", &e.Judged}, {"rationale", &e.Rationale}, {"suggested_test_intent", &e.SuggestedTestIntent}, {"waived_until", &e.WaivedUntil},
	}
}

// IsWaived reports whether the waiver holds at that time. Its last day counts.
func (e Entry) IsWaived(now time.Time) bool { return e.WaivedUntil >= now.Format(time.DateOnly) }

// Key gives the spelling that the ledger writes.
func Key(given string) string {
	return underscores.Replace(strings.ToLower(strings.TrimSpace(given)))
}

// Normalise checks a key's value, and gives it in the form that the ledger writes.
func Normalise(key, given string) (string, error) {
	switch value := strings.TrimSpace(given); {
	case key == "id" && !idForm.MatchString(strings.ToLower(value)):
		return "", fmt.Errorf("%q is not a mutant's id, which is m and 12 hex digits", given)
	case key == "id":
		return strings.ToLower(value), nil
	case key == "verdict":
		verdicts := []string{RealGap, Equivalent, LowValue}
		value = strings.ReplaceAll(Key(value), "_", "-")
		if !slices.Contains(verdicts, value) {
			return "", fmt.Errorf("the verdict %q is none of %s", given, strings.Join(verdicts, ", "))
		}
		return value, nil
	case (key == "judged" || key == "waived_until") && value != "":
		date, err := time.Parse("2006-1-2", dateForm.ReplaceAllString(value, "$1"))
		if err != nil {
			return "", fmt.Errorf("%s is %q, and must be a date such as 2030-01-31", key, given)
		}
		return date.Format(time.DateOnly), nil
	default:
		return strings.ReplaceAll(value, "\r\n", "\n"), nil
	}
}

func (e *Entry) set(key, given string) (err error) {
	var keys []string
	for _, f := range e.fields() {
		keys = append(keys, f.key)
		if f.key == key {
			*f.value, err = Normalise(key, given)
			return err
		}
	}
	return fmt.Errorf("an entry has no key %s.%s Notes go in comments", key, fault.Suggest(key, keys))
}
