package scan

import (
	"path"
	"strconv"
	"strings"

	"probe/graph/internal/facts"
	"probe/graph/lexer"
)

// include reads the path after the require or include at i.
func (s *scanner) include(i int) {
	for i++; s.kind(i) == '(' || s.is(i, "realpath"); {
		i++
	}
	if s.kind(i) == lexer.String && s.kind(i+1) != '.' {
		s.usePath(string(s.content(i)), facts.Loaded)
		return
	}
	s.pathExpression(i, facts.Loaded)
}

// usePath notes a relative path. PHP looks for it from the working directory,
// which is the project's root, and from the file's own folder.
func (s *scanner) usePath(relative string, how facts.How) {
	s.out.use(facts.KeyOf(facts.Path, path.Clean(relative)), how)
	s.out.use(facts.KeyOf(facts.Path, path.Join(path.Dir(s.path), relative)), how)
}

// pathExpression notes the file or folder that the expression at i spells out.
// Where the end is computed or a pattern, that is the folder before it.
func (s *scanner) pathExpression(i int, how facts.How) {
	if s.is(i-2, "dirname") {
		return
	}
	spelled, whole, _ := s.evaluatePath(i)
	if star := strings.IndexByte(spelled, '*'); star >= 0 {
		spelled, whole = spelled[:star], false
	}
	if !whole {
		spelled, how = path.Dir(spelled), facts.Mentioned
	}
	spelled = path.Clean(spelled)
	if spelled != "." {
		s.out.use(facts.KeyOf(facts.Path, spelled), how)
	}
}

// evaluatePath evaluates a concatenation as far as it is constant, relative to
// the project's root. next is the token after it, if whole.
func (s *scanner) evaluatePath(i int) (spelled string, whole bool, next int) {
	for {
		var part string
		part, whole, i = s.pathOperand(i)
		spelled += part
		if !whole || s.kind(i) != '.' {
			return spelled, whole, i
		}
		i++
	}
}

func (s *scanner) pathOperand(i int) (spelled string, whole bool, next int) {
	if s.kind(i) == lexer.String {
		return string(s.content(i)), true, i + 1
	}
	if s.kind(i) == '"' && s.kind(i+1) == lexer.Text {
		return string(s.content(i + 1)), false, i
	}
	var buffer lowered
	switch name := string(buffer.of(lastSegment(s.text(i)))); name {
	case "__dir__":
		return path.Dir(s.path), true, i + 1
	case "__file__":
		return s.path, true, i + 1
	case "directory_separator":
		return "/", true, i + 1
	case "dirname":
		return s.dirname(i + 2)
	case "base_path", "app_path", "config_path", "database_path", "resource_path":
		folder := strings.TrimSuffix(name, "_path")
		switch folder {
		case "base":
			folder = "."
		case "resource":
			folder = "resources"
		}
		if s.kind(i+2) == ')' {
			return folder, true, i + 3
		}
		spelled, whole, next = s.evaluatePath(i + 2)
		return folder + "/" + spelled, whole, next + 1
	}
	return "", false, i
}

// dirname evaluates a call of dirname whose arguments start at i.
func (s *scanner) dirname(i int) (spelled string, whole bool, next int) {
	spelled, whole, next = s.evaluatePath(i)
	if !whole {
		return "", false, next
	}
	levels := 1
	if s.kind(next) == ',' {
		const deepest = 64
		if n, err := strconv.Atoi(string(s.text(next + 1))); err == nil {
			levels = max(0, min(n, deepest))
		}
		next += 2
	}
	return path.Join(spelled, strings.Repeat("../", levels)), true, next + 1
}
