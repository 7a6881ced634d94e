package spelling

import (
	"slices"
	"testing"
)

func TestCodeThatMayMisspellADeclaredClass(t *testing.T) {
	declared := Declared(slices.Values([]string{`Acme\Words\Word`, `Acme\Words\WordList`, "Mockery", "Old_Style"}))
	for code, want := range map[string]bool{
		`use Acme\Words\Word;`:                   false,
		`use Acme\words\Word;`:                   true,
		`new \acme\Words\Word`:                   true,
		`app("Acme\\Words\\word")`:               true,
		`app("Acme\\Words\\Word")`:               false,
		`use Acme\words\Other;`:                  false,
		`use Acme\Words\{Other, word};`:          true,
		`use Acme\Words\{Other, word as W,};`:    true,
		`use Acme\Words\{Other, Word};`:          false,
		`use Acme\Words; new Words\word;`:        true,
		`use Acme\Words as W; W\word::A;`:        true,
		`use Other, Acme\Words as W; W\word::A;`: true,
		`use Acme\Words as W; w\Word::A;`:        false,
		`\mockery::mock()`:                       true,
		`use mockery;`:                           true,
		`$class = 'mockery';`:                    true,
		`call_user_func('mockery::close')`:       true,
		`Mockery::mock(); // a mockery`:          false,
		`echo 'mockery is unkind';`:              false,

		// Computed names.
		`new ('Acme\\Words\\'.$name)`:                      true,
		`app("\\Acme\\Words\\{$name}")`:                    true,
		`app("Acme\Words\W$rest")`:                         true,
		`sprintf('Acme\Words\%s', $name)`:                  true,
		`const SPACE = 'Acme\Words';`:                      true,
		`implode('\\', ['Acme', $group, $name])`:           true,
		`'Old_' . $name`:                                   true,
		`use Acme\Words\Word; strtolower(Word::class)`:     true,
		`use Acme\Words\Word; Word::class.'list'`:          true,
		`use Acme\Words; Words::class . '\\' . $name`:      true,
		`use Acme\Words\Word; Word::class.':api'`:          false,
		`use Acme\Words\Word; $class = Word::class; f();`:  false,
		`new ('App\\Models\\'.$name); $class::make();`:     false,
		`config('acme'); "a{$b}"; 'm'.$x; 'user_'.$id; ''`: false,
	} {
		if got := declared.MayBeMisspeltBy(In(code)); got != want {
			t.Errorf("%s: got %v, want %v", code, got, want)
		}
	}
	if !declared.MayBeMisspeltBy(Unknown()) {
		t.Error("code that cannot be read was trusted")
	}
}
