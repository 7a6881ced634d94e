package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A rule rewrites one place in a file: the first group of a match of its pattern.
type rule struct {
	name    string
	pattern string
	rewrite func(old string) []string
	// region, unless empty, is a pattern outside whose matches the rule does nothing.
	region string
	// unmasked lets the pattern see comments, imports and the insides of strings.
	unmasked bool
}

// to rewrites a place as each of the templates, in which @@ stands for what was there.
func to(templates ...string) func(string) []string {
	return func(old string) []string {
		var rewritten []string
		for _, template := range templates {
			rewritten = append(rewritten, strings.ReplaceAll(template, "@@", old))
		}
		return rewritten
	}
}

func swap(pairs map[string]string) func(string) []string {
	return func(old string) []string { return []string{pairs[old]} }
}

func within(region string, rules ...rule) []rule {
	for i := range rules {
		rules[i].region = region
	}
	return rules
}

// in makes operators that apply the rules to the files whose paths start with a match of the pattern.
func in(paths string, rules ...rule) []operator {
	var operators []operator
	for _, r := range rules {
		operators = append(operators, operator{r.name, func(app files) []fault {
			var faults []fault
			for _, path := range app.matching(paths) {
				faults = append(faults, r.faults(path, app[path])...)
			}
			return faults
		}})
	}
	return operators
}

// except keeps the operators out of a folder.
func except(folder string, operators []operator) []operator {
	for i, op := range operators {
		operators[i].faults = func(app files) []fault {
			return slices.DeleteFunc(op.faults(app), func(f fault) bool { return strings.HasPrefix(f.paths()[0], folder) })
		}
	}
	return operators
}

func (r rule) faults(path, source string) []fault {
	searched := source
	if !r.unmasked && strings.HasPrefix(source, "<?php") {
		searched = mask(source)
	}
	regions := [][]int{{0, len(source)}}
	if r.region != "" {
		regions = regexp.MustCompile(r.region).FindAllStringIndex(searched, -1)
	}
	var faults []fault
	for _, match := range regexp.MustCompile(r.pattern).FindAllStringSubmatchIndex(searched, -1) {
		start, end := match[2], match[3]
		if !slices.ContainsFunc(regions, func(region []int) bool { return region[0] <= start && end <= region[1] }) {
			continue
		}
		old, line := source[start:end], 1+strings.Count(source[:start], "\n")
		for _, text := range r.rewrite(old) {
			if text != old {
				faults = append(faults, fault{
					what:  fmt.Sprintf("%s:%d: %q becomes %q", path, line, old, text),
					write: files{path: source[:start] + text + source[end:]},
				})
			}
		}
	}
	return faults
}

var notCode = regexp.MustCompile(`(?ms)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|/\*.*?\*/|//[^\n]*|^(?:declare|namespace|use)\b[^\n]*`)

// mask hides from the rules what is not code, and keeps every offset. Comments and a file's
// preamble become spaces, and the inside of a string becomes underscores.
func mask(php string) string {
	return notCode.ReplaceAllStringFunc(php, func(text string) string {
		if quote := text[:1]; quote == `'` || quote == `"` {
			return quote + strings.Repeat("_", len(text)-2) + quote
		}
		return strings.Repeat(" ", len(text))
	})
}
