package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"probe/internal/base/fault"
)

func load(t *testing.T, text string, env ...string) (Config, error) {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, File), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(root, env)
}

func defaults(t *testing.T) Config {
	t.Helper()
	config, err := Load(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestExampleListsEverySettingWithItsDefaultAndVariable(t *testing.T) {
	const path = "../../../configs/" + File
	file, err := read(path)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	comments := commentsByKey(string(text))
	extra := file.values.AllKeys()
	for _, s := range Settings() {
		extra = slices.DeleteFunc(extra, func(key string) bool { return key == s.Key })
		if got := file.values.Get(s.Key); !reflect.DeepEqual(got, s.Default) {
			t.Errorf("%s is %#v in the example, and its default is %#v", s.Key, got, s.Default)
		}
		if s.Variable != "" && !slices.Contains(comments[s.Key], s.Variable) {
			t.Errorf("the comment above %s does not name %s", s.Key, s.Variable)
		}
	}
	if len(extra) > 0 {
		t.Errorf("the example has keys that are not settings: %q", extra)
	}
}

// commentsByKey gives the words of the comment right above each key.
func commentsByKey(text string) map[string][]string {
	comments := map[string][]string{}
	var section string
	var words []string
	for line := range strings.Lines(text) {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "#"); ok {
			words = append(words, strings.Fields(comment)...)
			continue
		}
		if key, _, ok := strings.Cut(strings.TrimSpace(line), ":"); ok && line[0] == ' ' {
			comments[section+"."+key] = words
		} else if ok {
			section, comments[key] = key, words
		}
		words = nil
	}
	return comments
}

func TestVariablesBeatTheFile(t *testing.T) {
	got, err := load(t, "php: a\nmax_failures: 3\nselective:\n  workers: 2\n  timeout_ms: 5\n",
		"PROBE_PHP=b", "PROBE_MAX_FAILURES=", "PROBE_SELECTIVE_WORKERS=0", "PROBE_OPCACHE=Off")
	want := defaults(t)
	want.PHP, want.MaxFailures, want.Workers, want.Timeout, want.Opcache = "b", 3, 0, 5*time.Millisecond, false
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestPatternsComeAsAListOrWithCommas(t *testing.T) {
	got, err := load(t, "selective:\n  inert: ['*.png', '!a b']", "PROBE_SELECTIVE_INCIDENTAL_VARIABLES=A_*, B,")
	if err != nil || !slices.Equal(got.Inert, []string{"*.png", "!a b"}) || !slices.Equal(got.IncidentalVariables, []string{"A_*", "B"}) {
		t.Errorf("got %q and %q, %v", got.Inert, got.IncidentalVariables, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct{ text, variable, want string }{
		{"selective:\n  wrokers: 2", "", "Did you mean selective.workers?"},
		{"depth: 2", "", "Did you mean selective.depth?"},
		{"zzzzzzzz: 2", "", "The known keys are php,"},
		{"selective: 2", "", "selective is a section"},
		{"selective:\n  workers: -1", "", "from 0 to 256"},
		{"selective:\n  workers: 257", "PROBE_SELECTIVE_WORKERS=2", "selective.workers is 257"},
		{"selective:\n  depth: 1.5", "", "a whole number"},
		{"selective:\n  mode: thread", "", "fork or process"},
		{"daemon:\n  idle_ms: 5s", "", "milliseconds"},
		{"opcache: maybe", "", "true or false"},
		{"selective:\n  inert: 5", "", "a list of patterns"},
		{"selective:\n  inert: ['a[']", "", "its brackets closed"},
		{"selective:\n  incidental_variables:\n    - !CI\n", "", "put !CI in quotes"},
		{"pipelines: {pr: {steps: [{id: é, run: ! grep a}]}}", "", "line 1: put the text in quotes"},
		{"selective:\n  stagger_ms: 60", "", "selective.stagger_ms is no longer a setting, since slots take turns to wipe a database by themselves. Remove the line."},
		{"\uFEFFphp: a\r\npipelines: {pr: {steps: [{proof: &p ! grep a}]}}", "", "line 2: put the text in quotes"},
		{"php: [a]", "", "must be text"},
		{"php: a\nphp: b", "", "line 2"},
		{"selective:\n\tworkers: 2", "", "line 2"},
		{"- php", "", "a YAML map"},
		{"", "PROBE_MAX_FAILURES=0", `PROBE_MAX_FAILURES is "0"`},
	} {
		_, err := load(t, c.text, c.variable)
		if err == nil || fault.From(err).ID != fault.Config || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q %s: %v, want %q", c.text, c.variable, err, c.want)
		}
	}
}

func TestFileIsReadHoweverItWasSaved(t *testing.T) {
	const plain = "php: pé\nselective:\n  mode: process\n"
	var little, big []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + plain)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	want := defaults(t)
	want.PHP, want.Mode = "pé", "process"
	for name, text := range map[string]string{
		"BOM":        "\uFEFF" + plain,
		"CRLF":       strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16LE":   string(little),
		"UTF-16BE":   string(big),
		"other case": "PHP: pé\nSelective:\n  MODE: Process\n",
		"dotted key": "php: pé\nselective.mode: process",
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestNothingSetMeansTheDefaults(t *testing.T) {
	for _, text := range []string{"", "\uFEFF", "# nothing\n", "---\n", "selective:\n", "selective: {}\n", "php:\n"} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, defaults(t)) {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}
