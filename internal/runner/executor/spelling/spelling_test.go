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

func TestClassesThatAPackageMayMisspell(t *testing.T) {
	const word, list, gd = `Acme\Words\Word`, `Acme\Words\WordList`, `Acme\Drivers\Gd`
	declared := Declared(slices.Values([]string{word, list, gd, "Old_Style"}))
	for code, want := range map[string][]string{
		`sprintf('\\Acme\\Drivers\\%s', ucfirst($name));`:               {gd},
		`new ('Acme\\Drivers\\' /* why */ . $name);`:                    {gd},
		`'Acme'.'\\Drivers\\'.$name;`:                                   {gd},
		`"Acme\\Drivers\\{$name}";`:                                     {gd},
		`"Acme\Drivers\G$rest";`:                                        {gd},
		`strtr('Acme\Drivers\{name}', $parts);`:                         {gd},
		`namespace Acme; __NAMESPACE__.'\\Drivers\\'.$name;`:            {gd},
		`namespace Acme; __NAMESPACE__."\\Drivers\\$name";`:             {gd},
		`namespace Acme\Words; sprintf('%s\%s', __NAMESPACE__, $name);`: {word, list},
		`namespace Acme\Words; class Word { const A = self::class.B; }`: {list},
		`use Acme\Words\Word; Word::class.$suffix;`:                     {list},
		`class A { protected $space = 'Acme\Drivers'; }`:                {gd},
		`implode('\\', ['Acme', $group, $name]);`:                       {gd, word, list},
		`'Old_'.$name;`:                                  {"Old_Style"},
		`use Acme\words\Word;`:                           {word},
		`namespace Acme\Words; new word;`:                {word},
		`app('Acme\Words\word');`:                        {word},
		`namespace Acme; Drivers\GD::A;`:                 {gd},
		`namespace Acme; __NAMESPACE__.'\\Words\\Word';`: nil,
		`str_starts_with($class, 'Acme\\');`:             nil,
		`Str::startsWith(trim($class), ['Acme\\']);`:     nil,
		`$space === 'Acme\Words';`:                       nil,
		`['Acme\\' => $folder];`:                         nil,
		`$view->prepend('acme\\');`:                      nil,
		`// new ('Acme\\'.$name)`:                        nil,
		`namespace Acme\Words; $this->word::make();`:     nil,
		`use Acme\Words\Word; Word::class.':'.$guard;`:   nil,
		`throw new E('Acme\Words\Word has no '.$key);`:   nil,
		`''.$a; "$a"; 'Acme'.$a; '\\'.$a; )); 'open`:     nil,
	} {
		got := slices.Compact(slices.Sorted(slices.Values(declared.AtRiskFrom(InPackage([]byte("<?php " + code))))))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestDataThatMisspellsADeclaredClass(t *testing.T) {
	declared := Declared(slices.Values([]string{`Acme\Word`, "Mockery"}))
	for text, want := range map[string]bool{
		`DRIVER=Acme\word`:                  true,
		`DRIVER=Acme\Word`:                  false,
		`{"class": "\\acme\\Word"}`:         true,
		`{"class": "Acme\\Word"}`:           false,
		`"{\"class\":\"Acme\\\\word\"}"`:    true,
		`<env name="A" value="Acme\WORD"/>`: true,
		`O:9:"acme\word":0:{}`:              true,
		"class: mockery\r\n":                true,
		`1,mockery,2`:                       true,
		`"mockery/mockery": "^1"`:           false,
		`title: a mockery of justice`:       false,
		`\ \\ é`:                            false,
	} {
		if got := declared.MayBeMisspeltBy(InData(text)); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
