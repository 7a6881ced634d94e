// Package coverage has the figure of a run that measures coverage, and puts its reports in place.
//
// It deletes nothing, and writes only where there is nothing or an earlier report.
package coverage

import (
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"strings"

	"probe/internal/base/fault"
)

var decimal = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)$`)

// Minimum is a percentage as the user wrote it. Empty means that there is none.
type Minimum string

// UnmarshalJSON takes a number as well as a string.
func (m *Minimum) UnmarshalJSON(data []byte) error {
	if decimal.Match(data) {
		*m = Minimum(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(m))
}

// Set takes a flag's value. An empty one, as from an unset variable, would turn the check off.
func (m *Minimum) Set(text string) error {
	*m = Minimum(text)
	if text == "" {
		return errors.New("it must be a percentage")
	}
	return nil
}

// Number is the percentage without its sign.
func (m Minimum) Number() string { return strings.TrimSuffix(string(m), "%") }

func (m Minimum) exact() *big.Rat {
	if !decimal.MatchString(m.Number()) {
		return nil
	}
	value, _ := new(big.Rat).SetString(m.Number())
	return value
}

// Check is an error unless the minimum is empty or from 0 to 100.
func (m Minimum) Check() error {
	if value := m.exact(); m != "" && (value == nil || value.Cmp(big.NewRat(100, 1)) > 0) {
		return fault.New(fault.Usage, "--min is %q. Give a percentage from 0 to 100, as in --min=80.", string(m))
	}
	return nil
}

// Figure says how many of the executable lines ran. Lines is above zero.
type Figure struct{ Covered, Lines int }

// Percent is rounded down to two places, so that only full coverage shows as 100.
func (f Figure) Percent() float64 { return float64(f.Covered*10_000/f.Lines) / 100 }

// Below compares without rounding.
func (f Figure) Below(m Minimum) bool {
	least := m.exact()
	return least != nil && big.NewRat(int64(f.Covered)*100, int64(f.Lines)).Cmp(least) < 0
}
