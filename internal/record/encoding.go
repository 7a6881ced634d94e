package record

import (
	"encoding/json"
	"errors"
	"slices"

	"probe/internal/project/tree"
	"probe/internal/record/input"
)

// sealed is the stored form of a cache. A changed digit could drop an input and leave valid JSON, hence the sum.
type sealed struct {
	Sum  tree.Hash       `json:"sum"`
	Body json.RawMessage `json:"book"`
}

type storedCache struct {
	// Facts has each key's text form, and its value.
	Facts     [][2]string               `json:"facts"`
	Files     map[string][]storedRecord `json:"files"`
	Revoked   map[string]int64          `json:"revoked,omitempty"`
	Failures  map[string][]storedRecord `json:"failures,omitempty"`
	Outputs   []string                  `json:"outputs,omitempty"`
	Leftovers map[string]string         `json:"leftovers,omitempty"`
	Wasted    map[string]string         `json:"wasted,omitempty"`
}

type storedRecord struct {
	Green           bool      `json:"green,omitempty"`
	At              int64     `json:"at"`
	Branch          string    `json:"branch,omitempty"`
	Inputs          numberSet `json:"inputs,omitempty"`
	Unobserved      numberSet `json:"backdrop,omitempty"`
	Skipped         int       `json:"skipped,omitempty"`
	ConditionalSkip string    `json:"conditional_skip,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (c Cache) MarshalJSON() ([]byte, error) {
	stored := storedCache{Revoked: c.revoked, Outputs: c.Outputs, Leftovers: c.Leftovers, Wasted: c.Wasted}
	stored.Facts = slices.Grow(stored.Facts, len(c.facts()))
	for _, fact := range c.facts() {
		stored.Facts = append(stored.Facts, [2]string{fact.Key.String(), fact.Value})
	}
	stored.Files, stored.Failures = storedForm(c.files), storedForm(c.failures)
	text, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	return json.Marshal(sealed{tree.HashBytes(text), text})
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cache) UnmarshalJSON(text []byte) error {
	var envelope sealed
	if err := json.Unmarshal(text, &envelope); err != nil {
		return err
	}
	if envelope.Sum != tree.HashBytes(envelope.Body) {
		return errors.New("the records do not match their sum")
	}
	var stored storedCache
	if err := json.Unmarshal(envelope.Body, &stored); err != nil {
		return err
	}

	own := &table{facts: make([]Fact, len(stored.Facts))}
	for number, fact := range stored.Facts {
		own.facts[number] = Fact{input.Parse(fact[0]), fact[1]}
	}
	*c = Cache{table: own, revoked: stored.Revoked, Outputs: stored.Outputs, Leftovers: stored.Leftovers, Wasted: stored.Wasted}
	c.files, c.failures = recordsIn(own, stored.Files), recordsIn(own, stored.Failures)
	return nil
}

func storedForm(files map[string][]Record) map[string][]storedRecord {
	if files == nil {
		return nil
	}
	stored := make(map[string][]storedRecord, len(files))
	for file, records := range files {
		for _, r := range records {
			stored[file] = append(stored[file], storedRecord{
				Green: r.Green, At: r.At, Branch: r.Branch, Inputs: r.Inputs.numbers, Unobserved: r.Unobserved.numbers,
				Skipped: r.Skipped, ConditionalSkip: r.ConditionalSkip,
			})
		}
	}
	return stored
}

func recordsIn(own *table, stored map[string][]storedRecord) map[string][]Record {
	if stored == nil {
		return nil
	}
	files := make(map[string][]Record, len(stored))
	for file, records := range stored {
		for _, r := range records {
			files[file] = append(files[file], Record{
				Green: r.Green, At: r.At, Branch: r.Branch, Inputs: Facts{own, r.Inputs}, Unobserved: Facts{own, r.Unobserved},
				Skipped: r.Skipped, ConditionalSkip: r.ConditionalSkip,
			})
		}
	}
	return files
}
