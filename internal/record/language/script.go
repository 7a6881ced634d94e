package language

import (
	"regexp"
	"strconv"
	"strings"
)

// maxDepth bounds the nesting of groups.
const maxDepth = 32

var (
	openTag = regexp.MustCompile(`^<\?php[ \t\r\n]`)
	// constant leaves out the numbers that may not compile, such as 09.
	constant = regexp.MustCompile(`^(?:true|false|null|0|[1-9][0-9]{0,17})\b`)
	// unplain finds what, between double quotes, may be a variable or an escape that does not compile.
	unplain = regexp.MustCompile(`\$[^ "0-9]|\{\$|\\(?:u\{|[4-7])`)
	unquote = strings.NewReplacer(`\\`, `\`, `\'`, `'`)
)

// script is what remains to be read of a PHP file. After a failure, nothing remains.
type script struct {
	rest   string
	failed bool
}

// parseScript reads a file that does nothing but return an array of literals.
func parseScript(text string) *Lines {
	if !openTag.MatchString(text) {
		return nil
	}
	s := &script{rest: text[len("<?php"):]}
	if s.accept("declare") {
		s.expect("(", "strict_types", "=", "1", ")", ";")
	}
	s.expect("return")
	// PHP would read the two keywords as one name.
	isJoined := strings.HasPrefix(s.rest, "array")
	root := s.value(0)
	s.expect(";")
	s.skipSpace()
	// Text after a closing tag would be printed.
	isEnd := s.rest == "" || s.rest == "?>" || s.rest == "?>\n"
	if s.failed || !isEnd || root.members == nil || isJoined {
		return nil
	}
	return &Lines{root: root}
}

func (s *script) value(depth int) entry {
	switch {
	case depth > maxDepth:
		s.fail()
		return entry{}
	case s.accept("["):
		return s.group("]", depth)
	case s.accept("array"):
		s.expect("(")
		return s.group(")", depth)
	}
	if word := constant.FindString(s.rest); word != "" {
		s.rest = s.rest[len(word):]
		return entry{text: word}
	}
	text := s.quoted()
	for s.accept(".") {
		text += "." + s.quoted()
	}
	return entry{text: text}
}

func (s *script) group(closing string, depth int) entry {
	members, texts := map[string]entry{}, []string{}
	for !s.failed && !s.accept(closing) {
		member := s.value(depth + 1)
		texts = append(texts, member.text)
		if s.accept("=>") {
			key := s.keyOf(member)
			members[key] = s.value(depth + 1)
			texts = append(texts, "=>", members[key].text)
		}
		texts = append(texts, ",")
		if !s.accept(",") {
			s.expect(closing)
			break
		}
	}
	return entry{text: "[" + strings.Join(texts, "") + "]", members: members}
}

// keyOf gives the key that a literal stands for, which must be a number or one string.
func (s *script) keyOf(literal entry) string {
	_, err := strconv.Atoi(literal.text)
	if err == nil {
		return literal.text
	}
	one := &script{rest: literal.text}
	text := one.quoted()
	if one.failed || one.rest != "" || (text[0] == '"' && strings.Contains(text, `\`)) {
		s.fail()
		return ""
	}
	return unquote.Replace(text[1 : len(text)-1])
}

// quoted reads a string, and returns it as it is written.
func (s *script) quoted() string {
	s.skipSpace()
	if !strings.HasPrefix(s.rest, `'`) && !strings.HasPrefix(s.rest, `"`) {
		s.fail()
		return ""
	}
	quote, end := s.rest[0], 1
	for ; end < len(s.rest) && s.rest[end] != quote; end++ {
		if s.rest[end] == '\\' {
			end++
		}
	}
	if end >= len(s.rest) || (quote == '"' && unplain.MatchString(s.rest[:end+1])) {
		s.fail()
		return ""
	}
	text := s.rest[:end+1]
	s.rest = s.rest[end+1:]
	return text
}

func (s *script) accept(token string) (found bool) {
	s.skipSpace()
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

func (s *script) expect(tokens ...string) {
	for _, token := range tokens {
		if !s.accept(token) {
			s.fail()
		}
	}
}

// skipSpace also skips comments.
func (s *script) skipSpace() {
	for {
		s.rest = strings.TrimLeft(s.rest, " \t\r\n")
		switch {
		case strings.HasPrefix(s.rest, "/*"):
			var closed bool
			_, s.rest, closed = strings.Cut(s.rest[len("/*"):], "*/")
			s.failed = s.failed || !closed
		case strings.HasPrefix(s.rest, "//") || (strings.HasPrefix(s.rest, "#") && !strings.HasPrefix(s.rest, "#[")):
			s.skipLine()
		default:
			return
		}
	}
}

// skipLine fails on a closing tag, which ends the script even in a comment.
func (s *script) skipLine() {
	end := strings.IndexAny(s.rest, "\r\n")
	if end < 0 {
		end = len(s.rest)
	}
	line := s.rest[:end]
	s.rest = s.rest[end:]
	if strings.Contains(line, "?>") {
		s.fail()
	}
}

func (s *script) fail() { s.rest, s.failed = "", true }
