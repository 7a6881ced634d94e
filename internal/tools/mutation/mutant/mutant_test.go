package mutant

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"probe/internal/testkit/stacks"
)

func parse(t *testing.T, code string) *File {
	t.Helper()
	f, err := Parse("app/A.php", []byte("<?php "+code))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestOperators(t *testing.T) {
	for code, want := range map[string][]string{
		`$c = $a + $b;`:                          {`$c = $a - $b;`},
		`$c = $a+-$b;`:                           {`$c = $a- -$b;`, `$c = $a+$b;`},
		`$c = $a < $b;`:                          {`$c = $a <= $b;`, `$c = $a >= $b;`},
		`$c = $a AND TRUE;`:                      {`$c = $a or TRUE;`, `$c = $a AND false;`},
		`$c = $a-0;`:                             {`$c = $a+0;`, `$c = $a-1;`, `$c = $a- -1;`},
		`$c = [0x10, 1_0, 2.5];`:                 {`$c = [17, 1_0, 2.5];`, `$c = [15, 1_0, 2.5];`, `$c = [0x10, 11, 2.5];`, `$c = [0x10, 9, 2.5];`, `$c = [0x10, 1_0, 0.0];`},
		`$c += $i++;`:                            {`$c -= $i++;`, `$c = $i++;`, `$c += $i--;`},
		`$c = $a[$k] ?? f($b);`:                  {`$c = f($b);`, `$c = $a[$k] ?? null;`},
		`$c = $a ?? throw $e;`:                   {`$c = throw $e;`, `$c = $a ?? $e;`},
		`$c = $a->b <=> $d;`:                     {`$c = $d <=> $a->b;`},
		`$c = f($a) ? $b : g();`:                 {`$c = !(f($a)) ? $b : g();`},
		`if (! $a) f(); else $b->c();`:           {`if ($a) f(); else $b->c();`, `if (! $a) ; else $b->c();`, `if (! $a) f(); else ;`},
		`switch ($a) { case A::B: f(); break; }`: {`switch ($a) { case A::B: ; break; }`},
		`foreach ($a as &$b) { break; }`:         {`foreach ([] as &$b) { break; }`, `foreach ($a as &$b) { continue; }`},
		`$c = ceil($a);`:                         {`$c = round($a);`, `$c = floor($a);`},
		`function f(): ?A { return $a; }`:        {`function f(): ?A { return null; }`},
		`function f(): int { return $a; }`:       {`function f(): int { return -($a); }`},
		`function f(): bool { return $a; }`:      {`function f(): bool { return !($a); }`},
		`function f(): array { return $a; }`:     {`function f(): array { return []; }`},
		`function f($a = true) { return; }`:      {`function f($a = false) { return; }`},
		`class A { const int|false B = false; }`: {`class A { const int|false B = true; }`},
		`$c = \ceil(\TRUE);`:                     {`$c = round(\TRUE);`, `$c = floor(\TRUE);`, `$c = \ceil(false);`},
		`@unlink($a);`:                           {``},

		`class A { public array $b { get { return $c; } } }`:               {`class A { public array $b { get { return []; } } }`},
		`for (;;): switch ($a): default: break; endswitch; break; endfor;`: {`for (;;): switch ($a): default: break; endswitch; continue; endfor;`},
		`for (;;) { switch ($a): default: break; endswitch; }`:             nil,
	} {
		f := parse(t, code)
		var got []string
		for _, m := range f.Mutants {
			got = append(got, strings.TrimPrefix(string(f.Apply(m)), "<?php "))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives\n%s\nwant\n%s", code, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

func TestLeavesStringsCommentsAndTypesAlone(t *testing.T) {
	f := parse(t, `declare(strict_types=1);
		use function A\round;
		// 1 + 1
		/** @return true */
		#[Limit(1 + 1, true)]
		abstract class A {
			public int|false $a;
			public private(set) (B&C)|false $b;
			static true|null $c;
			public int|false $d { get => $e; set(int|false|B $value) {} }
			function __construct(public int|false $f { final set(int|false $value) => $value; }) {}
			const TRUE_ISH = 'a + 1';
			abstract function &f(int|false $a, B&C &$b, #[D(2)] ?true ...$c): int|false;
			function g() {
				try { $a = "{$b[1]} $c[2] {$d->e(1 + 1, "{$f[3]}")}"; } catch (B|C $e) {}
				$a = [A::TRUE, $a->false, f(throw: $b), function () use (&$a): true {}, <<<X
					1 + {$a[1]}
					X];
			}
		}
		enum E { case True; case Return; }
		?> 1 + 1`)
	for _, m := range f.Mutants {
		t.Errorf("unwanted mutant:\n%s", f.Diff(m))
	}
}

func TestIDsSurviveEditsElsewhere(t *testing.T) {
	const before = "class A {\n function f() { $a = $b + $c; $a = $b + $c; }\n const L = [\n'a' => true\n];\n}"
	const after = "// Now with g.\r\nclass A\r\n{\r\n function g() { $a = $b + $c; }\r\n function f()\r\n{ $z = 1;\r\n$a = $b+$c; /* again */ $a = $b + $c; }\r\n const L = [\r\n'z' => true,\r\n'a' => true,\r\n'b' => true,\r\n];\r\n}"
	ids := map[string]Mutant{}
	edited := parse(t, after)
	for _, m := range edited.Mutants {
		if _, twice := ids[m.ID]; twice {
			t.Errorf("two mutants have the id %s", m.ID)
		}
		ids[m.ID] = m
	}
	var got []string
	for _, m := range parse(t, before).Mutants {
		got = append(got, fmt.Sprint(ids[m.ID].Scope, " ", ids[m.ID].Line))
	}
	if want := []string{"A::f 7", "A::f 7", "A 10"}; !slices.Equal(got, want) {
		t.Errorf("the old mutants are now at %q, want %q", got, want)
	}
	// Ledgers hold ids, so the way that they are made cannot change.
	if id := parse(t, "$a + $b;").Mutants[0].ID; id != "m19070ae89ace" {
		t.Errorf("the id is %s", id)
	}
}

func TestDiffAndBlocks(t *testing.T) {
	f := parse(t, "\r\nclass A {\r\n  function f($a = true) {\r\n    if ($a) {\r\n      g(\r\n        $a);\r\n    }\r\n  }\r\n}\r\n")
	var got []string
	for _, m := range f.Mutants {
		got = append(got, fmt.Sprintf("%s in %d %s", m.Change, m.Block, f.Diff(m)))
	}
	want := []string{
		"true to false in 0 @@ -3,1 +3,1 @@\n-  function f($a = true) {\n+  function f($a = false) {",
		"negated condition in 1 @@ -4,1 +4,1 @@\n-    if ($a) {\n+    if (!($a)) {",
		"removed call g() in 2 @@ -5,2 +5,0 @@\n-      g(\n-        $a);",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if text := string(f.Instrument("H")); !strings.Contains(text, "true) {H::at(1);") || !strings.Contains(text, "($a) {H::at(2);") {
		t.Errorf("instrumented as %s", text)
	}
}

func TestSampleTakesFlipsFirst(t *testing.T) {
	var got []string
	for _, m := range Sample(parse(t, `f(1); $c = $a < $b; $c = $a * $b;`).Mutants, 3) {
		got = append(got, m.Change)
	}
	if want := []string{"removed call f()", "< to <=", "* to /"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnpairedBracketIsNamed(t *testing.T) {
	if _, err := Parse("A.php", []byte("<?php\nclass A {\n")); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

// PHP itself is the judge of whether the operators understand real code.
func TestMutantsOfLaravelParse(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(stacks.Cache(t), "vendors/forky/vendor/*/*/src/Illuminate/[RV]*/*.php"))
	var input bytes.Buffer
	count := 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		f, err := Parse(path, text)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		fmt.Fprintf(&input, "%s instrumented\x00%s\x00", path, f.Instrument("H"))
		for _, m := range f.Mutants {
			fmt.Fprintf(&input, "%s\n%s\x00%s\x00", path, f.Diff(m), f.Apply(m))
		}
		count += len(f.Mutants)
	}
	php := exec.CommandContext(t.Context(), stacks.PHP(t, "forky"), "testdata/parse.php")
	php.Stdin = &input
	out, err := php.CombinedOutput()
	if want := fmt.Sprint(count+len(paths), " parsed\n"); err != nil || string(out) != want || count < 1000 {
		t.Errorf("%v: %s, want %s", err, out, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("<?php class A { function f(int $a = 1): ?int { if ($a ?? 2) return -$a <=> 0; f(\"{$a}\"); } }")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("A.php", []byte(text))
		if err != nil {
			return
		}
		for _, m := range file.Mutants {
			if string(file.Apply(m)) == text || file.Diff(m) == "" || file.Excerpt(m) == "" || file.Code(m) == "" {
				t.Errorf("%+v changes or shows nothing", m)
			}
		}
	})
}
