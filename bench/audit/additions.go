package main

import (
	"embed"
	"fmt"
	"path"
	"regexp"
	"strings"
)

//go:embed templates
var templates embed.FS

// additions are new files that nothing names, and that Laravel or PHPUnit finds by convention.
func additions() []operator {
	return []operator{
		adding("add a listener", `app/Events/`, `\bclass (\w+)`, func(_, event string) (string, string) {
			return "app/Listeners/Refuse" + event + ".php", fill("listener", event)
		}),
		adding("add a migration", `database/migrations/`, `Schema::create\('(\w+)'`, func(_, table string) (string, string) {
			return "database/migrations/2099_01_01_000000_rename_" + table + "_table.php", fill("migration", table)
		}),
		adding("add a nearer policy", `app/Policies/`, `\bclass (\w+)`, func(_, policy string) (string, string) {
			return "app/Models/Policies/" + policy + ".php", fill("policy", policy)
		}),
		adding("add a component's class", `resources/views/components/`, `^(@props)`, func(view, _ string) (string, string) {
			class := studly(stem(view))
			return "app/View/Components/" + class + ".php", fill("component", class)
		}),
		adding("add a nested config file", `config/`, `(?m)^    '(\w+)' =>`, func(file, key string) (string, string) {
			return "config/" + stem(file) + "/" + key + ".php", fill("config", key)
		}),
		adding("add a JSON translation", `lang/\w+/`, `(?m)^    '(\w+)' => '`, func(file, key string) (string, string) {
			return path.Dir(file) + ".json", fmt.Sprintf("{%q: \"Overridden\"}\n", stem(file)+"."+key)
		}),
		adding("add an absent fixture", `tests/.*\.php`, `'([\w-]+\.(?:csv|json))'`, func(_, name string) (string, string) {
			return "tests/fixtures/" + name, "\n"
		}),
		adding("add a failing test", `tests/.*Test\.php`, `namespace (.*);`, func(file, namespace string) (string, string) {
			return path.Dir(file) + "/AddedTest.php", fill("test", namespace)
		}),
	}
}

// adding makes a new file for each name, which is the first group of a match of the pattern in one of the paths.
func adding(name, paths, pattern string, build func(from, name string) (path, content string)) operator {
	names := regexp.MustCompile(pattern)
	return operator{name, func(app files) []fault {
		var faults []fault
		for _, from := range app.matching(paths) {
			for _, match := range names.FindAllStringSubmatch(app[from], -1) {
				path, content := build(from, match[1])
				if _, exists := app[path]; !exists {
					faults = append(faults, fault{what: fmt.Sprintf("add %s, for %q in %s", path, match[1], from), write: files{path: content}})
				}
			}
		}
		return faults
	}}
}

func fill(template, name string) string {
	text, err := templates.ReadFile("templates/" + template + ".tmpl")
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(text), "@@", name)
}

func studly(words string) string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(words, func(r rune) bool { return r == '-' || r == '_' }) {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String()
}
