package config

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
)

// A setter is a value or a section.
type setter interface {
	apply(s Setting, from source, env environ.Env) error
}

// value takes a default, a value of the file or a variable's text. Its error completes the sentence "it must be …".
type value func(given any) error

// section takes a part of the file as YAML. The node is nil if the file has none.
type section func(r *Reader, node *yaml.Node)

// apply sets the default, then the file's value, then the variable's, so that a bad one is never hidden.
func (set value) apply(s Setting, from source, env environ.Env) error {
	if err := set(s.Default); err != nil {
		return fmt.Errorf("the default of %s must be %w", s.Key, err)
	}
	if given := from.values.Get(s.Key); given != nil {
		if err := set(given); err != nil {
			return fault.New(fault.Config, "%s: %s is %v, and must be %v.", File, s.Key, given, err)
		}
	}
	if given := env.Get(s.Variable); given != "" {
		if err := set(given); err != nil {
			return fault.New(fault.Config, "%s is %q, and must be %v.", s.Variable, given, err)
		}
	}
	return nil
}

func (read section) apply(s Setting, from source, _ environ.Env) error {
	var r Reader
	read(&r, r.find(from.root, s.Key))
	return r.Err
}

func text(field *string) value {
	return func(given any) error {
		s, ok := given.(string)
		if !ok {
			return errors.New("text")
		}
		*field = s
		return nil
	}
}

// scalar takes text or a whole number.
func scalar(field *string) value {
	return func(given any) error {
		if n, isNumber := given.(int); isNumber {
			given = strconv.Itoa(n)
		}
		return text(field)(given)
	}
}

// patterns takes a list, or text with commas between the items.
func patterns(field *[]string) value {
	return func(given any) error {
		items, isList := given.([]any)
		if text, isText := given.(string); isText {
			for item := range strings.SplitSeq(text, ",") {
				items = append(items, item)
			}
		} else if !isList {
			return errors.New("a list of patterns")
		}
		*field = nil
		for _, item := range items {
			pattern, isText := item.(string)
			if _, err := path.Match(pattern, ""); err != nil || !isText {
				return errors.New("a list of patterns, each in quotes and with its brackets closed")
			}
			pattern = strings.TrimSpace(pattern)
			if pattern != "" {
				*field = append(*field, pattern)
			}
		}
		return nil
	}
}

func choice(field *string, choices ...string) value {
	return func(given any) error {
		*field = word(given)
		if !slices.Contains(choices, *field) {
			return errors.New(strings.Join(choices, " or "))
		}
		return nil
	}
}

func toggle(field *bool) value {
	return func(given any) error {
		switch word(given) {
		case "true", "1", "yes", "on":
			*field = true
		case "false", "0", "no", "off":
			*field = false
		default:
			return errors.New("true or false")
		}
		return nil
	}
}

func number(field *int, low, high int) value {
	return func(given any) error {
		n, err := strconv.Atoi(word(given))
		if _, fractional := given.(float64); err != nil || fractional || n < low || n > high {
			return fmt.Errorf("a whole number from %d to %d", low, high)
		}
		*field = n
		return nil
	}
}

// limit takes -1 for none, which it stores as the largest number.
func limit(field *int, high int) value {
	return func(given any) error {
		if number(field, -1, high)(given) != nil {
			return fmt.Errorf("a whole number from 0 to %d, or -1 for no limit", high)
		}
		if *field < 0 {
			*field = math.MaxInt
		}
		return nil
	}
}

func millis(field *time.Duration) value {
	return func(given any) error {
		var n int
		if number(&n, 0, MaxMillis)(given) != nil {
			return errors.New("a whole number of milliseconds, 0 or more")
		}
		*field = time.Duration(n) * time.Millisecond
		return nil
	}
}

func duration(field *time.Duration) value {
	return func(given any) error {
		parsed, err := time.ParseDuration(word(given))
		if err != nil || parsed < 0 {
			return errors.New("a duration such as 30m or 24h, or 0")
		}
		*field = parsed
		return nil
	}
}

func word(given any) string { return strings.ToLower(strings.TrimSpace(fmt.Sprint(given))) }
