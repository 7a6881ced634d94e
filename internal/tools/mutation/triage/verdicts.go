package triage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"go.yaml.in/yaml/v3"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/tool"
	"probe/internal/tools/mutation/verdicts"
)

const maxAnswerBytes = 16 * bounded.MiB

// fenced matches the code block in which a model tends to put its answer.
var fenced = regexp.MustCompile("(?ms)^```\\w*\\s*$(.*?)^```\\s*$")

// Verdict is a critic's word on one survivor.
type Verdict struct {
	ID                  string `json:"id" help:"the survivor's id"`
	Verdict             string `json:"verdict" help:"real-gap, equivalent or low-value"`
	Rationale           string `json:"rationale" help:"why, from the evidence"`
	SuggestedTestIntent string `json:"suggested_test_intent,omitempty" help:"for a real gap, the behaviour that a test should pin"`
}

// fromStdin reads the verdicts that only the calling process can, if no other source is given.
func fromStdin(file *string, given *[]Verdict, stdin tool.Stdin) error {
	name := "/dev/stdin"
	if info, err := os.Stat(*file); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		pipe, err := os.Open(*file)
		if err != nil {
			return unreadable(err)
		}
		defer func() { _ = pipe.Close() }()
		name, stdin.Reader = *file, pipe
	} else if *file != "-" && (*file != "" || stdin.IsTerminal) {
		return nil
	}
	text, err := maxAnswerBytes.Read(stdin)
	if err != nil {
		return unreadable(fmt.Errorf("%s: %w", name, err))
	}
	*file = ""
	*given, err = decode(text)
	return err
}

// gather returns the given verdicts, or else those in the file, checked and in the ledger's spelling.
func gather(call *tool.Call, file string, verdicts []Verdict) ([]Verdict, error) {
	if (file == "") == (verdicts == nil) {
		return nil, fault.New(fault.Usage, "Give the verdicts once: in a JSON file, on stdin, or as the argument verdicts.")
	}
	if file != "" {
		text, err := maxAnswerBytes.ReadFile(project.Absolute(file, call.Cwd))
		if err != nil {
			return nil, unreadable(fmt.Errorf("%s: %w", file, err))
		}
		verdicts, err = decode(text)
		if err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for i := range verdicts {
		v := &verdicts[i]
		err := v.normalise()
		if err == nil && seen[v.ID] {
			err = errors.New(v.ID + " has an earlier verdict in the list")
		}
		seen[v.ID] = true
		if err != nil {
			return nil, fault.New(fault.Usage, "Verdict %d: %v. Fix it; none was taken.", i+1, err)
		}
	}
	return verdicts, nil
}

func (v *Verdict) fields() map[string]*string {
	return map[string]*string{"id": &v.ID, "verdict": &v.Verdict, "rationale": &v.Rationale, "suggested_test_intent": &v.SuggestedTestIntent}
}

func (v *Verdict) normalise() (err error) {
	for _, key := range []string{"id", "verdict", "rationale", "suggested_test_intent"} {
		*v.fields()[key], err = verdicts.Normalise(key, *v.fields()[key])
		if err != nil {
			return err
		}
	}
	if v.Rationale == "" {
		return errors.New(v.ID + " has no rationale")
	}
	if v.Verdict == verdicts.RealGap && v.SuggestedTestIntent == "" {
		return errors.New(v.ID + " is a real-gap, and has no suggested_test_intent")
	}
	return nil
}

func unreadable(err error) error {
	return fault.New(fault.Usage, `The verdicts cannot be read: %v. Give a JSON list of {"id", "verdict", "rationale", "suggested_test_intent"}.`, err)
}

// decode takes JSON or YAML: a list, one verdict, or a map with the list under verdicts.
func decode(text []byte) ([]Verdict, error) {
	var err error
	text = charset.ToUTF8(text)
	if blocks := fenced.FindAllSubmatch(text, -1); len(blocks) > 1 {
		err = errors.New("they are in more than one code block")
	} else if len(blocks) == 1 {
		text = blocks[0][1]
	}
	var whole any
	if err == nil && json.Unmarshal(text, &whole) != nil {
		documents := yaml.NewDecoder(bytes.NewReader(text))
		err = documents.Decode(&whole)
		if errors.Is(err, io.EOF) {
			err = errors.New("there are none")
		} else if err == nil && !errors.Is(documents.Decode(new(any)), io.EOF) {
			err = errors.New("something follows the list")
		}
	}
	if err != nil {
		return nil, unreadable(err)
	}
	if object, isMap := whole.(map[string]any); isMap && object["verdicts"] != nil {
		whole = object["verdicts"]
	} else if isMap {
		whole = []any{object}
	}
	return verdictsOf(whole)
}

func verdictsOf(whole any) ([]Verdict, error) {
	items, isList := whole.([]any)
	if !isList {
		return nil, unreadable(errors.New("they are not a list"))
	}
	decoded := make([]Verdict, len(items))
	for i, item := range items {
		object, isMap := item.(map[string]any)
		if !isMap {
			return nil, unreadable(fmt.Errorf("item %d is not an object", i+1))
		}
		for key, value := range object {
			field, known := decoded[i].fields()[verdicts.Key(key)]
			text, isText := value.(string)
			switch {
			case known && (isText || value == nil):
				*field = text
			case known:
				return nil, unreadable(fmt.Errorf("%s of item %d is not text", key, i+1))
			case verdicts.Key(key) == "waived_until":
				return nil, fault.New(fault.Usage, "Verdict %d has waived_until, which only a person sets, in %s. Leave it out.", i+1, verdicts.File)
			}
		}
	}
	return decoded, nil
}
