package scan

import (
	"bytes"

	"probe/graph/internal/facts"
	"probe/graph/lexer"
)

// isInert reports whether loading the file only declares names. Any statement
// that it does not know is code that runs.
func (s *scanner) isInert() bool {
	if !bytes.HasPrefix(s.src, []byte("<?php")) {
		return false
	}
	global := true
	for i := 0; i < len(s.tokens); i++ {
		var buffer lowered
		switch word := buffer.of(bytes.TrimPrefix(s.text(i), []byte(`\`))); string(word) {
		case ";", "{", "}", "else", "endif", ":", "abstract", "final", "readonly":
		case "#[":
			i = s.closer(i)
		case "namespace":
			global = s.kind(i+1) == '{'
			if !global {
				i++
				if !s.noteRoot(s.text(i)) {
					return false
				}
			}
		case "use", "declare", "const":
			i = s.plainUntilEnd(i)
		case "define":
			i = s.plainUntilEnd(i + 2)
		case "if", "elseif":
			i = s.guard(i + 1)
		case "function":
			name := i + 1
			if s.kind(name) == '&' {
				name++
			}
			if s.kind(name) != lexer.Ident || global && mayBeBuiltIn(s.text(name)) {
				return false
			}
			i = s.closer(s.blockStart(i))
		case "class", "interface", "trait", "enum":
			if s.kind(i+1) != lexer.Ident {
				return false
			}
			i = s.closer(s.blockStart(i))
		default:
			return s.kind(i) == lexer.CloseTag && len(bytes.TrimSpace(s.src[s.tokens[i].End:])) == 0
		}
		if i < 0 {
			return false
		}
	}
	return true
}

// noteRoot keeps the first segment of a namespace, and reports whether it is the file's only one.
func (s *scanner) noteRoot(namespace []byte) bool {
	first, _, _ := bytes.Cut(namespace, []byte(`\`))
	before := s.file.Root
	s.file.Root = facts.KeyOf(facts.Namespace, first)
	return before == 0 || before == s.file.Root
}

// plainUntilEnd returns the ";" that ends the statement, or -1 if it calls or loads anything.
func (s *scanner) plainUntilEnd(i int) int {
	for ; i < len(s.tokens) && s.kind(i) != ';'; i++ {
		switch {
		case s.kind(i) == '(' && !s.is(i-1, "declare") && !s.is(i-1, "array"),
			s.kind(i) == lexer.Variable, s.kind(i) == '`', s.is(i, "new"),
			s.is(i, "require"), s.is(i, "require_once"), s.is(i, "include"), s.is(i, "include_once"):
			return -1
		}
	}
	return i
}

// guard returns the ")" of the condition that opens at i, or -1 if it does more
// than ask whether names exist.
func (s *scanner) guard(i int) int {
	end := s.closer(i)
	for ; i < end; i++ {
		var buffer lowered
		switch word := buffer.of(lastSegment(s.text(i))); string(word) {
		case "(", ")", "!", "&&", "||", ".", ",", "::", "===", "class", "false", "__namespace__",
			"function_exists", "class_exists", "interface_exists", "trait_exists", "enum_exists", "defined":
		default:
			literal := s.kind(i) == lexer.String && s.kind(i+1) != '('
			if !literal && (s.kind(i+1) != lexer.DoubleColon || !s.is(i+2, "class")) {
				return -1
			}
		}
	}
	return end
}

// mayBeBuiltIn reports whether a global function is named like those of PHP's
// that get polyfills, which packages then call.
func mayBeBuiltIn(name []byte) bool {
	for _, prefix := range []string{
		"apache_", "apcu_", "array_all", "array_any", "array_find", "array_first", "array_is_list", "array_key_", "array_last",
		"bc", "ctype_", "fastcgi_", "fdiv", "get_debug_type", "getallheaders", "gettext", "gmp_", "grapheme_", "iconv", "idn_",
		"intl", "json_validate", "mb_", "money_format", "normalizer_", "opcache_", "pcntl_", "posix_", "sodium_",
		"str_contains", "str_decrement", "str_ends_with", "str_increment", "str_starts_with", "utf8_",
	} {
		if len(name) >= len(prefix) && bytes.EqualFold(name[:len(prefix)], []byte(prefix)) {
			return true
		}
	}
	return false
}
