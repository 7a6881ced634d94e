package task

import (
	"encoding/json"
	"reflect"
	"testing"

	quickjson "github.com/segmentio/encoding/json"
	"pgregory.net/rapid"

	"probe/internal/record/input"
)

// The coordinator reads a runner's reports with the quick decoder.
func TestTheQuickDecoderReadsAReportAsTheStandardOneDoes(t *testing.T) {
	keys := rapid.Map(rapid.StringMatching(`(file:|event:|).*`), input.Parse)
	reports := rapid.MakeCustom[Recorded](rapid.MakeConfig{
		Types: map[reflect.Type]*rapid.Generator[any]{
			reflect.TypeFor[input.Key]():       keys.AsAny(),
			reflect.TypeFor[json.RawMessage](): rapid.Just(json.RawMessage(`{"a":[1,"b"]}`)).AsAny(),
		},
	})
	rapid.Check(t, func(t *rapid.T) {
		text, err := json.Marshal(reports.Draw(t, "report"))
		if err != nil {
			t.Fatal(err)
		}
		var got, want Recorded
		if err := json.Unmarshal(text, &want); err != nil {
			t.Fatal(err)
		}
		if err := quickjson.Unmarshal(text, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s gave %+v, %v", text, got, err)
		}
	})
}
