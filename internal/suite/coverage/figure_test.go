package coverage

import (
	"encoding/json"
	"testing"
)

func TestOneMissedLineIsNotFullCoverage(t *testing.T) {
	figure := Figure{Covered: 99_999, Lines: 100_000}
	if figure.Percent() != 99.99 || !figure.Below("100") || figure.Below("99.999%") || figure.Below("") {
		t.Errorf("%+v gives %v%%, or is held wrongly against a minimum", figure, figure.Percent())
	}
}

func TestMinimumFromJSON(t *testing.T) {
	for text, valid := range map[string]bool{`80`: true, `80.5`: true, `"80%"`: true, `-1`: false, `100.1`: false, `"1/2"`: false, `"NaN"`: false, `true`: false} {
		var minimum Minimum
		if err := json.Unmarshal([]byte(text), &minimum); (err == nil && minimum.Check() == nil) != valid {
			t.Errorf("%s gives %q and %v; want valid=%t", text, minimum, err, valid)
		}
	}
}
