package lexer

import (
	"bytes"
	"math"
)

type state uint8

const (
	inHTML state = iota
	inCode
	inQuotes
	inBackticks
	inHeredoc
	inNowdoc
)

// frame is a lexer state. A "{" saves the current one and its "}" restores it.
type frame struct {
	state      state
	label, end int32 // where a heredoc's label is in the source
}

type lexer struct {
	src    []byte
	out    []Token
	trivia bool
	frame
	saved []frame
}

// Append adds the tokens of src to dst. It ignores all past the first 2 GiB.
func Append(dst []Token, src []byte, mode Mode) []Token {
	l := lexer{src: src[:min(len(src), math.MaxInt32)], out: dst, trivia: mode&Trivia != 0}
	l.saved = make([]frame, 0, 16)
	if mode&Code != 0 {
		l.state = inCode
	}
	for i := 0; i < len(l.src); {
		switch l.state {
		case inHTML:
			i = l.html(i)
		case inCode:
			i = l.code(i)
		default:
			i = l.interpolated(i)
		}
	}
	return l.out
}

// emit adds a token and returns its end.
func (l *lexer) emit(kind Kind, start, end int) int {
	if kind < Whitespace || l.trivia {
		l.out = append(l.out, Token{int32(start), int32(end), kind})
	}
	return end
}

// at returns the byte at i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if uint(i) < uint(len(l.src)) {
		return l.src[i]
	}
	return 0
}

// hasWord reports whether the lower-case word is at i, in any case.
func (l *lexer) hasWord(i int, word string) bool {
	for k := range len(word) {
		if c := l.at(i + k); c != word[k] && (c-'A' >= 26 || c|0x20 != word[k]) {
			return false
		}
	}
	return true
}

// newlineEnd steps over one line break, if one is at i.
func (l *lexer) newlineEnd(i int) int {
	if l.at(i) == '\r' {
		i++
		if l.at(i) == '\n' {
			i++
		}
	} else if l.at(i) == '\n' {
		i++
	}
	return i
}

func (l *lexer) blanksEnd(i int) int {
	for l.at(i) == ' ' || l.at(i) == '\t' {
		i++
	}
	return i
}

func (l *lexer) spaceEnd(i int) int {
	src := l.src
	for i < len(src) && isSpace(src[i]) {
		i++
	}
	return i
}

func (l *lexer) nameEnd(i int) int {
	src := l.src
	for i < len(src) && IsNamePart(src[i]) {
		i++
	}
	return i
}

// html reads up to and including the next open tag. Short tags count as text,
// as they do under PHP's recommended settings.
func (l *lexer) html(start int) int {
	for i := start; ; i += 2 {
		n := bytes.Index(l.src[i:], []byte("<?"))
		if n < 0 {
			return l.emit(HTML, start, len(l.src))
		}
		i += n
		var end int
		switch {
		case l.at(i+2) == '=':
			end = i + 3
		case l.hasWord(i+2, "php") && (i+5 == len(l.src) || isSpace(l.at(i+5))):
			end = min(max(l.newlineEnd(i+5), i+6), len(l.src))
		default:
			continue
		}
		if i > start {
			l.emit(HTML, start, i)
		}
		l.state = inCode
		return l.emit(OpenTag, i, end)
	}
}

// code reads tokens until the state changes.
func (l *lexer) code(i int) int {
	src := l.src
	for i < len(src) && l.state == inCode {
		switch c := src[i]; c {
		case ' ', '\t', '\n', '\r':
			i = l.emit(Whitespace, i, l.spaceEnd(i+1))
		case ')', '[', ']', ',', ';', '~', '@':
			i = l.emit(Kind(c), i, i+1)
		case '$':
			if IsNameStart(l.at(i + 1)) {
				i = l.emit(Variable, i, l.nameEnd(i+2))
			} else {
				i = l.emit('$', i, i+1)
			}
		case '(':
			i = l.parenthesis(i)
		case '{':
			l.saved = append(l.saved, l.frame)
			i = l.emit('{', i, i+1)
		case '}':
			if n := len(l.saved) - 1; n >= 0 {
				l.frame, l.saved = l.saved[n], l.saved[:n]
			}
			i = l.emit('}', i, i+1)
		case '\'':
			i = l.singleQuoted(i, i)
		case '"':
			i = l.doubleQuoted(i, i)
		case '`':
			l.state = inBackticks
			i = l.emit('`', i, i+1)
		case '#', '/':
			if end := l.commentEnd(i); end > i {
				i = l.emit(Comment, i, end)
			} else {
				i = l.operator(i)
			}
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			i = l.number(i)
		case '!', '%', '&', '*', '+', '-', '.', ':', '<', '=', '>', '?', '^', '|':
			i = l.operator(i)
		default:
			i = l.name(i)
		}
	}
	return i
}

// commentEnd returns the end of the comment at i, or i if there is none.
func (l *lexer) commentEnd(i int) int {
	src := l.src
	c, next := l.at(i), l.at(i+1)
	switch {
	case c == '/' && next == '*':
		for j := i + 3; j < len(src); j++ {
			n := bytes.IndexByte(src[j:], '/')
			if n < 0 {
				break
			}
			j += n
			if src[j-1] == '*' {
				return j + 1
			}
		}
		return len(src)
	case c == '/' && next == '/', c == '#' && next != '[':
		for ; i < len(src); i++ {
			if c := src[i]; c == '\n' || c == '\r' || c == '?' && l.at(i+1) == '>' {
				break
			}
		}
	}
	return i
}

// gap reads the whitespace and comments at i.
func (l *lexer) gap(i int) int {
	for {
		if end := l.spaceEnd(i); end > i {
			i = l.emit(Whitespace, i, end)
		} else if end := l.commentEnd(i); end > i {
			i = l.emit(Comment, i, end)
		} else {
			return i
		}
	}
}

func (l *lexer) name(start int) int {
	c := l.src[start]
	if !IsNameStart(c) && (c != '\\' || !IsNameStart(l.at(start+1))) {
		if c == '\\' {
			return l.emit('\\', start, start+1)
		}
		return l.emit(Invalid, start, start+1)
	}
	end := l.nameEnd(start + 1)
	if c == '\\' || l.at(end) == '\\' && IsNameStart(l.at(end+1)) {
		for l.at(end) == '\\' && IsNameStart(l.at(end+1)) {
			end = l.nameEnd(end + 1)
		}
		return l.emit(Qualified, start, end)
	}
	switch size := end - start; {
	case size == 1 && c|0x20 == 'b':
		return l.binaryString(start)
	case c|0x20 == 'p' && l.at(end) == '(' && l.hasWord(end, "(set)") &&
		(l.hasWord(start, "public(") || l.hasWord(start, "protected(") || l.hasWord(start, "private(")):
		return l.emit(Phrase, start, end+len("(set)"))
	case size == len("yield") && c|0x20 == 'y' && l.hasWord(start, "yield"):
		if from := l.fromEnd(end); from > end {
			return l.emit(Phrase, start, from)
		}
	case c == '_' && size == len("__halt_compiler") && l.hasWord(start, "__halt_compiler"):
		return l.halt(l.emit(Ident, start, end))
	}
	return l.emit(Ident, start, end)
}

// fromEnd returns the end of a "from" that follows the gap at start, or start.
func (l *lexer) fromEnd(start int) int {
	i := l.spaceEnd(start)
	for end := l.commentEnd(i); end > i; end = l.commentEnd(i) {
		i = l.spaceEnd(end)
	}
	if l.hasWord(i, "from") && !IsNamePart(l.at(i+4)) {
		return i + 4
	}
	return start
}

// halt reads the "();" after __halt_compiler. All that follows is data.
func (l *lexer) halt(i int) int {
	for _, c := range []byte("();") {
		i = l.gap(i)
		switch {
		case l.at(i) == c:
			i = l.emit(Kind(c), i, i+1)
		case c == ';' && l.hasWord(i, "?>"):
			i = l.emit(CloseTag, i, l.newlineEnd(i+2))
		default:
			return i
		}
	}
	if i < len(l.src) {
		i = l.emit(HTML, i, len(l.src))
	}
	return i
}
