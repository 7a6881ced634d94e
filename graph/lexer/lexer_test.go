package lexer

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"probe/internal/testkit/stacks"
)

func corners() []string {
	return []string{
		"", "text only", "<?php", "<?php\r\n1", "<?phpx <?xml ?> <?PHP\t1 ?>\r\nhtml<?= $a ?>\n\n",
		"<?php // ends ?> html <?php # too\r/*/ */ /**/ /** doc */ #[A(1)] /* open",
		"<?php namespace\\A; \\A\\B; A\\B\\{C}; \\ A; $$a; $ é; \x01",
		"<?php 1 1_000 1__0 1. .5 1.5e-3 1e 1e+ 0x1F_f 0x 0b12 0o17 017 1..2 1...2 1_.2",
		"<?php <=> <> <= << <<= >> >>= ** **= ?? ??= ... .= === !== != == => ++ -- && || &$a & |= ^= %= /= ::",
		"<?php (int) ( STRING\t) (integer)(binary)(array $a) (Foo) (\nint)",
		"<?php yield from $a; yield\n/* c */ FROM $b; yield fromage; $a->yield from; $a?-> /* c */ class\\B;",
		"<?php class A { public private(set) int $a { get => $this->a; set { $this->a = $value; } } PUBLIC(SET) $b; }",
		`<?php 'a\'b\\' b'x' B"y" "a\"$" "{ $" "\$a \{$a}" b"$a" 'open`,
		`<?php "$a[0] $a[-1] $a[k] $a[$b] $a[0x1f] $a->b->c $a?->b $a-> ${a} ${a[1]} ${a . 'b'} {$a["k{$b}"]}"`,
		`<?php "$a[ 1]" "{$a->{'b'}} {${$a}}" "open $a`,
		"<?php `ls $a {$b} \\` \"`;",
		"<?php <<<A\nA;\n<<<\"A\"\n  $a\n  AB {$b}A\n  A . <<< 'N'\n$a {$b}\\\n N;\n",
		"<?php b<<<A\r\nx\\\r\n{$a[<<<B\n in $c\n B]}\r\nA;\n<<<A x; <<<'A\"\n; <<<A\nopen",
		"<?php __halt_compiler ( ) ; <?php 'data", "<?php __HALT_COMPILER() ?>\ndata", "<?php } } {",
	}
}

func kindNames() map[Kind]string {
	return map[Kind]string{
		Ident: "ident", Qualified: "qualified", Variable: "variable", Number: "number", String: "string",
		Text: "text", HeredocStart: "heredoc-start", HeredocEnd: "heredoc-end", Interpolation: "interpolation",
		VarName: "var-name", Attribute: "attribute", Arrow: "arrow", DoubleArrow: "double-arrow",
		DoubleColon: "double-colon", ConcatAssign: "concat-assign", Operator: "operator", Cast: "cast",
		Phrase: "phrase", CloseTag: "close-tag", Invalid: "invalid", Whitespace: "whitespace",
		Comment: "comment", OpenTag: "open-tag", HTML: "html",
	}
}

// describe writes tokens the way testdata/tokenize.php does.
func describe(tokens []Token) []string {
	names := kindNames()
	out := make([]string, len(tokens))
	for i, token := range tokens {
		name, ok := names[token.Kind]
		if !ok {
			name = strconv.Itoa(int(token.Kind))
		}
		out[i] = name + ":" + strconv.Itoa(int(token.End-token.Start))
	}
	return out
}

func compareWithPHP(t *testing.T, paths []string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), stacks.PHP(t, "forky"),
		"-d", "short_open_tag=0", "-d", "memory_limit=-1", "testdata/tokenize.php")
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\n") + "\n")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("tokenize.php: %v", err)
	}
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(lines) != len(paths) {
		t.Fatalf("PHP answered for %d of %d files", len(lines), len(paths))
	}
	for i, path := range paths {
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		tokens := Append(nil, src, Trivia)
		got, want := describe(tokens), strings.Fields(lines[i])
		if slices.Equal(got, want) {
			continue
		}
		k := 0
		for k < min(len(got), len(want))-1 && got[k] == want[k] {
			k++
		}
		t.Errorf("%s: at %.40q got %v, PHP has %v", path, src[tokens[k].Start:], got[k:min(k+3, len(got))], want[k:min(k+3, len(want))])
	}
}

func TestMatchesPHPOnLaravel(t *testing.T) {
	var paths []string
	root := filepath.Join(stacks.Cache(t), "stacks/forky/packages/laravel/src")
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".php") {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) < 1000 {
		t.Fatalf("found %d files of Laravel in %s: %v", len(paths), root, err)
	}
	compareWithPHP(t, paths)
}

func TestMatchesPHPOnCorners(t *testing.T) {
	var paths []string
	dir := t.TempDir()
	for i, src := range corners() {
		path := filepath.Join(dir, fmt.Sprintf("%d.php", i))
		if err := os.WriteFile(path, []byte(src), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	compareWithPHP(t, paths)
}

func TestPHP85Tokens(t *testing.T) {
	got := describe(Append(nil, []byte("(void) $a |> f"), Code))
	if want := []string{"cast:6", "variable:2", "operator:2", "ident:1"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// fits reports whether a token's text is what its kind says.
func fits(kind Kind, text string) bool {
	isName := func(text string) bool {
		return text != "" && IsNameStart(text[0]) && !slices.ContainsFunc([]byte(text), func(c byte) bool { return !IsNamePart(c) })
	}
	switch kind {
	case Text:
		return true
	case Ident, VarName:
		return isName(text)
	case Variable:
		return strings.HasPrefix(text, "$") && isName(text[1:])
	case Qualified:
		return !slices.ContainsFunc(strings.Split(strings.TrimPrefix(text, `\`), `\`), func(part string) bool { return !isName(part) })
	case String:
		text = strings.TrimLeft(text, "bB")
		return len(text) > 1 && text[0] == text[len(text)-1]
	case Whitespace:
		return text != "" && strings.Trim(text, " \t\r\n") == ""
	case '"':
		return strings.TrimLeft(text, "bB") == `"`
	}
	return text != "" && (kind >= Ident || text == string(rune(kind)))
}

func FuzzAppend(f *testing.F) {
	for _, src := range corners() {
		f.Add([]byte(src))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		for _, mode := range []Mode{0, Code} {
			all := Append(nil, src, mode|Trivia)
			var end int32
			for _, token := range all {
				if token.Start != end || token.End < token.Start || !fits(token.Kind, string(src[token.Start:token.End])) {
					t.Fatalf("mode %d: token %+v does not follow offset %d, or is not of its kind", mode, token, end)
				}
				end = token.End
			}
			if int(end) != len(src) {
				t.Fatalf("mode %d: tokens cover %d of %d bytes", mode, end, len(src))
			}
			significant := slices.DeleteFunc(all, func(token Token) bool { return token.Kind >= Whitespace })
			if !slices.Equal(significant, Append(nil, src, mode)) {
				t.Fatalf("mode %d: dropping trivia changed the other tokens", mode)
			}
		}
		bare, tagged := Append(nil, src, Code), Append(nil, append([]byte("<?php "), src...), 0)
		if !slices.EqualFunc(bare, tagged, func(a, b Token) bool { return b == Token{a.Start + 6, a.End + 6, a.Kind} }) {
			t.Fatal("Code differs from an open tag")
		}
	})
}
