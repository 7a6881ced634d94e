package architecture

import (
	"slices"
	"strings"
	"testing"
)

// Each line that must be reported ends in "!".
func TestViolations(t *testing.T) {
	const db = `Illuminate\Support\Facades\DB`
	for name, c := range map[string]struct{ rules, source string }{
		"imported":  {db, "<?php namespace App;\nuse Illuminate\\Support\\Facades\\DB; //!\nDB::table('a'); //!\n"},
		"aliased":   {db, "<?php namespace App;\nuse \\Illuminate\\Support\\Facades\\db as Store; //!\nDB::a();\nstore::a(); //!\n"},
		"grouped":   {db, "<?php namespace App;\nuse Illuminate\\Support\\{\nStr,\nFacades\\DB as D, //!\nFacades\\DBX };\nD::a(); //!\nStr::a();"},
		"by parent": {db, "<?php namespace App;\nuse Illuminate\\Support\\Facades;\nFacades\\DB::a(); //!\nFacades\\Log::a();"},
		"qualified": {db, "<?php namespace App;\n$a instanceof \\Illuminate\\Support\\Facades\\DB; //!\n\\DB::a(); //!\nIlluminate\\Support\\Facades\\DB::a();"},
		"alias":     {"DB", "<?php namespace App;\nuse DB; //!\n\\Illuminate\\Support\\Facades\\DB::a(); //!\n"},
		"not code": {db + " dd", "<?php\n// DB::a();\n/** @var \\DB */\n$a = 'DB::a()' . \"dd($a) DB\" . <<<X\n DB::a()\n X;\n$a->DB(); A::DB; $a?->dd(); f(DB: 1);\n" +
			"class A { const DB = 1; function dd() {} }\nenum B { case DB; }\n?> DB::a()"},
		"interpolated": {db, "<?php\n\"{$a(DB::b())}\"; //!\n"},
		"namespace":    {`App\Models\*`, "<?php namespace App\\Http;\nuse App\\ModelsOld\\A;\nfunction f(\\App\\Models\\User $u) {} //!\n#[\\App\\Models\\Tag(1)] //!\nnew \\Facades\\App\\Models\\X; //!\n"},
		"own":          {`App\Models`, "<?php namespace App\\Models;\nfinal class A { public function b(): int { return strlen(PHP_EOL); } }\nnew B; //!\n"},
		"functions":    {"dd env() request die", "<?php namespace App;\nuse function dd as show; //!\nshow(1); //!\n\\ENV('a'); //!\nnew Env('a');\n\\Request::all();\nrequest(); //!\ndie; //!\n"},
		"facade only":  {"Cache", "<?php\ncache();\nCache::get(); //!\n"},
		"two spaces":   {db, "<?php namespace A { use Illuminate\\Support\\Facades\\DB; //!\n}\nnamespace B { DB::a(); }"},
		"trait":        {`App\T`, "<?php namespace App;\nclass A {\nuse T; //!\n}\n$f = function () use ($a) {};"},
		"helpers":      {`Illuminate\Support\Str Illuminate\Database Arr`, "<?php namespace App;\n\\Str::a(); //!\n\\Eloquent::a(); //!\nuse Illuminate\\Support\\Arr; //!\nstr();"},
		"b.blade.php":  {`dd App\Old`, "@dd($a) !\n@@dd($a) me@dd.example @dump($a)\n@inject('a', 'App\\Old\\A') !\n@inject('a', 'App\\New')"},
		"a.blade.php":  {db + ` App\User`, "DB::a()\n{{-- {{ DB::a() }} --}}\n{{ DB::a() }} !\n@use('App\\User', 'U') !\n@if (U::a()) !\n@php\nDB::a(); //!\n@endphp\n"},
	} {
		var want, got []int
		for i, line := range strings.Split(c.source, "\n") {
			if strings.HasSuffix(line, "!") {
				want = append(want, i+1)
			}
		}
		found := violations(name, []byte(c.source), strings.Fields(c.rules))
		for _, v := range found {
			got = append(got, v.line)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: found %v, want the lines %v", name, found, want)
		}
	}
}
