package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"probe/internal/base/environ"
	"probe/internal/tool"
)

// environment has none of the keys of .env, so that a step's own app reads them there. Probe's own are never read from it.
func environment(call *tool.Call, s Step) environ.Env {
	scrubbed := call.Project.DotenvKeys()
	env := call.Env.Keep(func(name string) bool { return !slices.Contains(scrubbed, name) || strings.HasPrefix(name, "PROBE_") })
	for _, pair := range s.Env {
		env = env.With(strings.ReplaceAll(pair, "${PROBE_CHECKOUT}", call.Project.Key()))
	}
	return env
}

// absentPrograms has a sentence for each step whose command starts with a program that is not on disk.
func absentPrograms(call *tool.Call, steps []Step) (sentences []string) {
	const builtins = " . : [ alias case cd command echo eval exec exit export false for if kill printf pwd read set test trap true type ulimit umask unset until wait while "
	for _, s := range steps {
		program := programOf(s.Command + s.Proof)
		if program != "" && !strings.Contains(builtins, " "+program+" ") && environment(call, s).LookPath(program, call.Project.Root) == "" {
			sentences = append(sentences, fmt.Sprintf("The step %s runs %s, which is not on disk.", s.ID, program))
		}
	}
	return sentences
}

// programOf is a command's first word after any variables, or empty if it is no plain word.
func programOf(command string) string {
	for word := range strings.FieldsSeq(command) {
		if name, _, assigns := strings.Cut(word, "="); assigns && variableName.MatchString(name) && !strings.ContainsAny(word, "\"'$`") {
			continue
		}
		word = strings.TrimRight(word, ";")
		if strings.ContainsAny(word, "\"'$`(){}<>|&*?~=\\!#;") {
			return ""
		}
		return word
	}
	return ""
}
