package main

// signature is a method's or a function's head, from its modifiers up to its body.
const signature = `(?:(?:public|protected|private|static) )*function \w+\([^{;]*`

// bodyRules make the faults that selection by method could take for harmless.
func bodyRules() []rule {
	const opening = `function \w+\([^{;]*(\{)`
	return []rule{
		{name: "throw from a method", pattern: opening, rewrite: to(`{ throw new \LogicException('Fault.');`)},
		{name: "throw from a closure", pattern: `function ?\([^{;]*(\{)`, rewrite: to(`{ throw new \LogicException('Fault.');`)},
		{name: "throw from an arrow function", pattern: `\bfn ?\([^()]*\)(?:: \??\w+)? (=>) `, rewrite: to(`=> (throw new \LogicException('Fault.')) ??`)},
		// This parses, and fails every test that loads the file, whether or not the method runs.
		{name: "break the compiling", pattern: opening, rewrite: to(`{ break;`)},
		{name: "make a generator", pattern: opening, rewrite: to(`{ if (false) { yield; }`)},
		{name: "drop an import", pattern: `(?m)^(use [\w\\]+;)$`, rewrite: to(""), unmasked: true},
		{name: "redirect an import", pattern: `(?m)^use ([\w\\]+);$`, rewrite: to(`Absent\@@`), unmasked: true},
	}
}

func signatureRules() []rule {
	return within(signature,
		rule{name: "change a parameter's type", pattern: `[(,]\s*(\??\w+) \$`, rewrite: to(`\Countable`)},
		rule{name: "drop a parameter's type", pattern: `[(,]\s*(\??\w+ )\$`, rewrite: to("")},
		rule{name: "rename a parameter", pattern: `(\$\w+)[,)]`, rewrite: to("@@2")},
		rule{name: "add a parameter", pattern: `function \w+(\()`, rewrite: to(`(int $added, `)},
		rule{name: "change a default", pattern: `\$\w+ = (\w+|'_*'|\[\])`, rewrite: to("7")},
		rule{name: "change the return type", pattern: `\): (\??\w+)`, rewrite: to(`\Countable`)},
		rule{name: "hide a method", pattern: `\b(public|protected) (?:static )?function`, rewrite: to("private")},
		rule{name: "make a method static", pattern: `\b(public|protected|private) function`, rewrite: to("@@ static")},
		rule{name: "rename a method", pattern: `\bfunction (\w+)\(`, rewrite: to("old_@@")},
	)
}

// commentRules change only what a comment holds, or where it ends.
func commentRules() []rule {
	rules := []rule{
		{name: "change a tag's value", pattern: `\* @\w+ (\w+)`, rewrite: garble},
		{name: "rename a tag", pattern: `\* @(\w+)`, rewrite: garble},
		{name: "drop a docblock", pattern: `(?s)(/\*\*.*?\*/)`, rewrite: to("")},
		{name: "make a docblock a comment", pattern: `(/\*\*)\s`, rewrite: to("/*")},
		{name: "lengthen a docblock", pattern: `(/\*\*)\s`, rewrite: to("/**\n")},
		{name: "leave a docblock open", pattern: `\s(\*/)`, rewrite: to("* /")},
		{name: "end PHP in a comment", pattern: `(?m)^ +(//) `, rewrite: to("// ?>")},
	}
	for i := range rules {
		rules[i].unmasked = true
	}
	return rules
}
