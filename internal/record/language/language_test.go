package language

import "testing"

func TestOnlyAFileOfLiteralsIsRead(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"<?php\ndeclare(strict_types=1);\n// A.\nreturn [/* B. */ 'a' => 'it\\'s' . \"5 $\", 'b' => array(1, null), 404 => [],]; # C.": true,
		"<?php return []; ?>\n":            true,
		"<?php return ['a' => \"$name\"];": false, "<?php return ['a' => config('a')];": false, "<?php return ['a' => 'f'()];": false,
		"<?php return ['a' => 'b' 'c' => 'd'];": false, "<?php return ['a' => 09];": false, "<?php return ['a' . 'b' => 'c'];": false,
		"<?php return [[] => 'a'];": false, "<?php return ['a' => \"\\u{\"];": false, "<?php return [,];": false, "<?php return ['a'": false,
		" <?php return [];": false, "<?php return []; ?>\n\n": false, "<?php // ?>\nreturn [];": false, "<?php returnarray();": false,
		"<?php return []; /*": false, "<?php return 'a';": false, "<?php return []; exit;": false,
	} {
		if (Parse("a.php", []byte(text)) != nil) != want {
			t.Errorf("%q is read: %v, want %v", text, !want, want)
		}
	}
	for text, want := range map[string]bool{`{"a": "b"}`: true, `{"a": "b",}`: false, `{"a": {}}`: false, `{"a": null}`: false, `null`: false, `{"a": "\ud800"}`: false} {
		if (Parse("a.json", []byte(text)) != nil) != want {
			t.Errorf("%q is read: %v, want %v", text, !want, want)
		}
	}
}

func TestAKeyChangesWithWhatLaravelMayFindUnderIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		key, was, is string
		changes      bool
	}{
		{"a", `'a' => 'x', 'b' => 'y'`, `'b' => 'z', /* New. */ 'a' => 'x'`, false},
		{"a.b", `'a' => ['b' => 'x']`, `'a' => ['b' => 'x', 'c' => 'y']`, false},
		{"a", `'a' => ['b' => 'x']`, `'a' => ['b' => 'x', 'c' => 'y']`, true},
		{"a", `'a' => 'x'`, `'a' => 'x', "a" => 'y'`, true},
		{"a.b", `'a' => ['b' => 'x']`, `'a' => ['b' => 'x'], 'a.b' => 'y'`, true},
		{"a.b", ``, `'a' => 'x'`, true},
		{"a.b", ``, `'a' => []`, true},
		{"a.1", `'a' => ['x', 'y']`, `'a' => ['w', 'x', 'y']`, true},
		{"it's", ``, `'it\'s' => 'x'`, true},
	} {
		find := func(members string) string {
			lines := Parse("a.php", []byte("<?php return ["+members+"];"))
			text, _ := lines.Find(c.key)
			if masked, _ := lines.Masked().Find(Mask(c.key)); masked != text {
				t.Errorf("%s in [%s] is %q when masked, want %q", c.key, members, masked, text)
			}
			return text
		}
		if (find(c.was) != find(c.is)) != c.changes {
			t.Errorf("%s changes from [%s] to [%s]: %v, want %v", c.key, c.was, c.is, !c.changes, c.changes)
		}
	}
}
