package main

import (
	"fmt"
	"regexp"
	"strings"
)

func bladeRules() []rule {
	return []rule{
		{name: "drop an echo", pattern: `(\{\{ .*? \}\})`, rewrite: to("")},
		{name: "negate a directive", pattern: `(?m)@(?:if|elseif|unless) \((.*)\)$`, rewrite: to("! (@@)")},
		{name: "change an argument", pattern: `\('([^']+)'`, rewrite: garble},
		{name: "misspell a variable", pattern: `(\$\w+)->`, rewrite: to("@@2")},
		{name: "drop an inclusion", pattern: `(<x-[^\n]*?/>|@include\([^()]*\))`, rewrite: to("")},
	}
}

func dataRules() []rule {
	return []rule{
		{name: "change a word", pattern: `([A-Za-z]+)`, rewrite: garble},
		changeNumber(),
		{name: "drop a line", pattern: `(.+\n)`, rewrite: to("")},
	}
}

// envOperators edit .env, or put the edited copy in .env.testing, which Laravel then reads instead.
func envOperators() []operator {
	edits := in(`\.env$`,
		rule{name: "change a variable", pattern: `(?m)^\w+=([^\d\n].*)$`, rewrite: garble},
		rule{name: "change a number", pattern: `(?m)^\w+=(\d+)$`, rewrite: enlarge},
		rule{name: "empty a variable", pattern: `(?m)^\w+=(.+)$`, rewrite: to("")},
		rule{name: "drop a variable", pattern: `(?m)^(\w+=.+\n)`, rewrite: to("")},
		rule{name: "break a line", pattern: `(?m)^\w+=(\w+)$`, rewrite: to("@@ @@")},
	)
	return append(edits, addVariable(`config/`), addVariable(`app/`), operator{"override with .env.testing", func(app files) []fault {
		var faults []fault
		for _, edit := range edits {
			for _, f := range edit.faults(app) {
				faults = append(faults, fault{
					what:  "add .env.testing, a copy of .env in which line " + strings.TrimPrefix(f.what, ".env:"),
					write: files{".env.testing": f.write[".env"]},
				})
			}
		}
		return faults
	}})
}

var envCall = regexp.MustCompile(`\benv\('(\w+)'`)

// addVariable sets a variable that the files in a folder ask for, and .env lacks.
func addVariable(folder string) operator {
	return operator{"add a variable of " + folder, func(app files) []fault {
		var faults []fault
		env, hasEnv := app[".env"]
		for _, file := range app.matching(folder) {
			for _, call := range envCall.FindAllStringSubmatch(app[file], -1) {
				if name := call[1]; hasEnv && !strings.Contains("\n"+env, "\n"+name+"=") {
					faults = append(faults, fault{what: fmt.Sprintf(".env: add %s, for %s", name, file), write: files{".env": env + "\n" + name + "=1\n"}})
				}
			}
		}
		return faults
	}}
}

// translationOperators change one key each, of a PHP or a JSON file.
func translationOperators() []operator {
	const php, json = `(resources/)?lang/.*\.php$`, `(resources/)?lang/.*\.json$`
	return append(in(php, changeValue(), dropEntry(),
		rule{name: "rename a key", pattern: `'(_+)' =>`, rewrite: to("old_@@")},
		rule{name: "nest a line", pattern: `=> ('_+'),`, rewrite: to("['text' => @@]")},
		rule{name: "repeat a key", pattern: `(?m)^ *('_+' => '_+',)$`, rewrite: func(entry string) []string {
			key, _, _ := strings.Cut(entry, " => ")
			return []string{entry + " " + key + " => 'Overridden',"}
		}},
	), in(json, rule{name: "change a JSON line", pattern: `": "([^"\\]+)"`, rewrite: garble})...)
}
