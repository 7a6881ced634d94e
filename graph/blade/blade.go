// Package blade finds the code and the component tags in a Blade template.
//
// It errs toward finding too much: text that only looks like a directive is
// reported as one, and an unclosed construct never hides what follows it.
package blade

import (
	"bytes"
	"strings"

	"probe/graph/lexer"
)

// Kind classifies a Chunk.
type Kind uint8

// The kinds of chunk.
const (
	Code      Kind = iota // an echo, a PHP block or a bound attribute
	Directive             // "@name", and its arguments with their parentheses
	Component             // "<x-name"
	Livewire              // "<livewire:name"
)

// Chunk is a piece of a template. Name and Code point into the source.
type Chunk struct {
	Kind       Kind
	Name, Code []byte
}

type splitter struct {
	src    []byte
	chunks []Chunk
}

// Split returns the chunks of a template in order.
func Split(src []byte) []Chunk {
	s := splitter{src: src}
	for i := 0; i < len(src); {
		switch src[i] {
		case '{':
			i = s.echo(i)
		case '@':
			i = s.directive(i)
		case '<':
			i = s.tag(i)
		case ':':
			i = s.boundAttribute(i)
		default:
			i++
		}
	}
	return s.chunks
}

func (s *splitter) has(i int, text string) bool {
	return len(s.src)-i >= len(text) && string(s.src[i:i+len(text)]) == text
}

// code takes the code from start up to closer, and returns where to go on.
func (s *splitter) code(start int, closer string) int {
	n := bytes.Index(s.src[start:], []byte(closer))
	if n < 0 {
		return start
	}
	s.chunks = append(s.chunks, Chunk{Code: s.src[start : start+n]})
	return start + n + len(closer)
}

func (s *splitter) echo(i int) int {
	switch {
	case s.has(i, "{{--"):
		if n := bytes.Index(s.src[i:], []byte("--}}")); n >= 0 {
			return i + n + len("--}}")
		}
	case s.has(i, "{{"):
		return s.code(i+len("{{"), "}}")
	case s.has(i, "{!!"):
		return s.code(i+len("{!!"), "!!}")
	}
	return i + 1
}

func (s *splitter) directive(i int) int {
	end := i + 1
	for end < len(s.src) && lexer.IsNamePart(s.src[end]) {
		end++
	}
	if end == i+1 || i > 0 && s.src[i-1] == '@' {
		return end
	}
	chunk := Chunk{Kind: Directive, Name: s.src[i+1 : end]}
	open := end
	for s.has(open, " ") || s.has(open, "\t") {
		open++
	}
	if closing := s.argumentsEnd(open); closing > open {
		chunk.Code, end = s.src[open:closing], closing
	} else if string(chunk.Name) == "php" {
		return s.code(end, "@endphp")
	}
	s.chunks = append(s.chunks, chunk)
	return end
}

// argumentsEnd returns the end of the parentheses that open at start, or start.
// A stray quote, as in a comment, makes it count parentheses alone.
func (s *splitter) argumentsEnd(start int) int {
	if !s.has(start, "(") {
		return start
	}
	for _, heedQuotes := range []bool{true, false} {
		depth, quote := 0, byte(0)
		for i := start; i < len(s.src); i++ {
			switch c := s.src[i]; {
			case quote != 0 && c == '\\':
				i++
			case quote != 0:
				if c == quote {
					quote = 0
				}
			case heedQuotes && (c == '\'' || c == '"'):
				quote = c
			case c == '(':
				depth++
			case c == ')':
				depth--
				if depth == 0 {
					return i + 1
				}
			}
		}
	}
	return start
}

func (s *splitter) tag(i int) int {
	switch {
	case s.has(i, "<x-"), s.has(i, "<x:"):
		return s.component(Component, i+len("<x-"))
	case s.has(i, "<livewire:"):
		return s.component(Livewire, i+len("<livewire:"))
	case s.has(i, "<?php"):
		return s.php(i + len("<?php"))
	case s.has(i, "<?="):
		return s.php(i + len("<?="))
	}
	return i + 1
}

// php takes a PHP block, which ends at a close tag that is not in a string or
// a comment, or with the file.
func (s *splitter) php(start int) int {
	end := len(s.src)
	if n := bytes.Index(s.src[start:], []byte("?>")); n >= 0 {
		end = closeTag(s.src[:start+n+len("?>")], start)
		if end < 0 {
			end = closeTag(s.src, start)
		}
		if end < 0 {
			end = len(s.src)
		}
	}
	s.chunks = append(s.chunks, Chunk{Code: s.src[start:end]})
	return end
}

// closeTag returns where the first close tag in the code from start is, or -1.
func closeTag(src []byte, start int) int {
	for _, token := range lexer.Append(nil, src[start:], lexer.Code) {
		if token.Kind == lexer.CloseTag {
			return start + int(token.Start)
		}
	}
	return -1
}

func (s *splitter) component(kind Kind, start int) int {
	end := s.tagNameEnd(start)
	if end > start {
		s.chunks = append(s.chunks, Chunk{Kind: kind, Name: s.src[start:end]})
	}
	return end
}

func (s *splitter) tagNameEnd(i int) int {
	for i < len(s.src) && (lexer.IsNamePart(s.src[i]) || s.src[i] == '-' || s.src[i] == '.' || s.src[i] == ':') {
		i++
	}
	return i
}

// boundAttribute takes the value of :name="value". On a plain HTML tag that is
// JavaScript with echoes in it, so the value is read again as a template.
func (s *splitter) boundAttribute(i int) int {
	if i == 0 || s.src[i-1] > ' ' {
		return i + 1
	}
	end := s.tagNameEnd(i + 1)
	if s.has(end, `="`) || s.has(end, "='") {
		s.code(end+2, string(s.src[end+1:end+2]))
	}
	return end
}

// UseStatement rewrites the arguments of @use as the PHP they compile to.
func UseStatement(arguments []byte) []byte {
	text := strings.NewReplacer("(", "", ")", "", "'", "", `"`, "", `\\`, `\`).Replace(string(arguments))
	if !strings.Contains(text, "{") {
		text = strings.Replace(text, ",", " as ", 1)
	}
	return []byte("use " + text + ";")
}
