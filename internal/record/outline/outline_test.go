package outline

import (
	"slices"
	"strings"
	"testing"
)

// differing names the parts whose hashes differ. The shape is "shape".
func differing(before, after string) (names []string) {
	a, b := Of([]byte(before)), Of([]byte(after))
	if a.Shape.Hash != b.Shape.Hash {
		names = append(names, "shape")
	}
	if !slices.Equal(a.Methods, b.Methods) {
		names = append(names, "methods")
	}
	for _, body := range a.Bodies {
		if other, _ := b.Find(body.Name); other.Hash != body.Hash {
			names = append(names, body.Name)
		}
	}
	return names
}

func TestAnEditChangesThePartsThatCanShowIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ code, old, with, want string }{
		{`class A { function a() { return 1; } function b() { return 2; } }`, `2`, `3`, "A::b"},
		{`class A { /* x */ function a() { return 1; } }`, `/* x */`, "\n/** y */", ""},
		{`class A { function a() { ?> x <?php } }`, ` x `, ` x  `, "A::a"},
		{`class A { public int $a { get { return 1; } } }`, `1`, `2`, "shape"},
		{`class A {} function a() { return 1; }`, `1`, `2`, "a"},
		{`if (X) { function a() { 1; } } else { function a() { 2; } }`, `2`, `3`, "#1"},
		{`class A { function a() { return new class { function b() { 1; } }; } }`, `1`, `2`, "A::a#1"},
		{`class A { function a() { return A::fn(1) ?: A::class; } }`, `1`, `2`, "A::a"},

		{`use X\B; class A { function a() { new B; } function b() { $this->b(); } }`, `X\B`, `Y\B`, "A::a"},
		{`use X\{B, C as D}; class A extends D { function a() { new B\E; } }`, `X\`, `Y\`, "shape A::a"},
		{`use X\{B, C as D}; class A extends D { function a() { new B; } }`, `C as`, `E as`, "shape"},
		{`use function X\b; function a() { B(); }`, `function X`, `const X`, "a"},
		{`namespace X; function a() { b(); }`, `X;`, `X; use function Y\b;`, "a"},
		{`namespace X; class A {}`, `X`, `Y`, "shape"},
		{`declare(strict_types=1); class A {}`, `1`, `0`, "shape"},
		{`class A {} use X\B;`, `X`, `Y`, "shape"},

		{`class A { function a() {} }`, `{ function`, `{ private static function b() {} function`, "methods"},
		{`use X\B; class A { function a(B $b) {} }`, `X\B`, `Y\B`, "methods"},
		{`class A { function a() { yield; } }`, `yield`, `return`, "methods A::a"},
		{`class A { use B { c as d; } public $e { get { 1; } } function a(int $a) {} }`, `int`, ``, "methods"},
		{`class A { function __get(int $a) {} }`, `int`, ``, "shape"},
		{`class A { #[B] function a(int $a) {} }`, `int`, ``, "shape"},
		{`use X\Attribute as B; class A { function a(int $a): ?B {} }`, `int`, ``, "shape"},
		{`abstract class A { abstract function a(int $a); }`, `int`, ``, "shape"},
		{`class A { function a(int $a) {} } class B {}`, `int`, ``, "shape"},

		{`function a() { return __LINE__; } function b() {}`, `function a`, "\nfunction a", "a"},
		{`function a() { return fn () => __FUNCTION__; } function b() { __FUNCTION__; }`, `function a`, "\nfunction a", "a#1"},
		{`function a() { once($b); once($c); }`, `; once`, ";\nonce", "a"},
		{`function a() { once($b); once($c); }`, `function`, "\nfunction", ""},
		{`function a() { yield from b(); }`, `yield from`, `return`, "shape a"},
		{`function a() { yield; fn () => 1; }`, `yield; fn () => 1`, `fn () => yield`, "shape a a#1"},
		{`function a() { fn () => fn () => $b; }`, `$b`, `$c`, "a a#2"},
		{`function a() { fn () => (fn () => "{$b}"); }`, `$b`, `$c`, "a a#1 a#1#1"},
		{`function a() { $b ? fn () => $c ? 1 : 2 : 3; }`, `2`, `4`, "a#1"},
		{`function a() { $b ? fn () => $c ? 1 : 2 : 3; }`, `3`, `4`, "a"},
		{`function a() { match (fn () => 1) { fn () => 2 => 3 }; }`, `3`, `4`, "a"},
		{`function a() { foreach (fn () => 1 as $b[2]) {} }`, `2`, `3`, "a"},
		{`function a() { fn &() => $b[1]; }`, `1`, `2`, "a"},
	} {
		before := "<?php " + c.code
		if got := strings.Join(differing(before, strings.Replace(before, c.old, c.with, 1)), " "); got != c.want {
			t.Errorf("%s to %s in %s changes %q, want %q", c.old, c.with, c.code, got, c.want)
		}
	}
}

func TestOnlyThePartThatAsksForALineSeesLines(t *testing.T) {
	t.Parallel()
	parts := Of([]byte(`<?php function a($e) { $e->GetLine(); } function b($e) { /* getLine */ $e->getLineItems(); }`))
	if got := []bool{parts.Shape.SeesLines, parts.Bodies[0].SeesLines, parts.Bodies[1].SeesLines}; !slices.Equal(got, []bool{false, true, false}) {
		t.Errorf("the shape, a() and b() see lines: %v", got)
	}
	if SeesLines([]byte(`<?php // debug_backtrace()`)) || !SeesLines([]byte(`{{ $e->getLine() }}`)) {
		t.Error("a comment sees lines, or a view does not")
	}
}

func FuzzAnyTextHasAnOutline(f *testing.F) {
	for _, seed := range []string{"", "<?php use", "<?php use ;use {;", "<?php use A\\{,};", "<?php fn() =>", "<?php function a() {", "<?php class A { function ( { ) }"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		names := map[string]bool{}
		for _, body := range Of([]byte(text)).Bodies {
			if names[body.Name] || body.Start > body.End || body.End > len(text) {
				t.Errorf("%+v is named twice, or lies outside the text", body)
			}
			names[body.Name] = true
		}
	})
}
