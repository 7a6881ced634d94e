package input

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryKindHasAnEntryOfItsOwn(t *testing.T) {
	t.Parallel()
	for kind := Unknown + 1; kind < kindCount; kind++ {
		key, entry := kind.Of("a:b c"), kinds[kind]
		if entry.single {
			key = kind.Key()
		}
		if entry.prefix == "" || Parse(key.String()) != key {
			t.Errorf("kind %d is written as %q, which reads as %+v", kind, key, Parse(key.String()))
		}
		hasValue := entry.value != nil || entry.fromEnvironment != nil || entry.fromBoot != nil
		if !hasValue && !key.IsNote() && !key.IsMigrated() && kind != Way {
			t.Errorf("%s has no value, and so would hold for ever", key)
		}
	}
}

func TestAnyTextSurvivesAsAKeyAndKeepsItsOrder(t *testing.T) {
	t.Parallel()
	text := rapid.Custom(func(t *rapid.T) string {
		return kinds[rapid.IntRange(0, int(kindCount)-1).Draw(t, "kind")].prefix + rapid.StringMatching(`[a-z: *]{0,6}`).Draw(t, "name")
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		plain, _ := json.Marshal(map[string]int{a: 1, b: 1})
		var keys map[Key]int
		err := json.Unmarshal(plain, &keys)
		typed, _ := json.Marshal(keys)
		if err != nil || string(typed) != string(plain) || Compare(Parse(a), Parse(b)) != strings.Compare(a, b) {
			t.Fatalf("%s became %s (%v), or changed its order", plain, typed, err)
		}
	})
}

func TestWhatAnEditTouches(t *testing.T) {
	t.Parallel()
	edit := NewEdit([]string{"app/Cart.php", "config/shop.php"})
	edit.Configs = []string{"shop"}
	for text, want := range map[string]string{
		"file:app/Cart.php": "loads or reads app/Cart.php", "exists:app/Cart.php": "looks for app/Cart.php", "file:app/User.php": "",
		"config:shop.tax": "uses the config key shop.tax", "config:*": "uses the app's configuration", "config:shopping": "",
		"route:home": "", "tree:assets": "", "tree:": "runs a subprocess or an extension that may read any file",
	} {
		if got := edit.Touches(Parse(text)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]bool{"list:app": true, "list:lang": false, "route:home": true, "env:A": false, "table:users": true} {
		if edit.MayHaveChanged(Parse(text)) != want {
			t.Errorf("the edit may have changed %s: %v, want %v", text, !want, want)
		}
	}
}
