package lexer

// operator reads the longest operator at i.
func (l *lexer) operator(i int) int {
	c, second, third := l.src[i], l.at(i+1), l.at(i+2)
	size := 1
	switch c {
	case '#':
		return l.emit(Attribute, i, i+2)
	case ':':
		if second == ':' {
			return l.emit(DoubleColon, i, i+2)
		}
	case '.':
		switch {
		case isDigit(second):
			return l.number(i)
		case second == '=':
			return l.emit(ConcatAssign, i, i+2)
		case second == '.' && third == '.':
			size = 3
		}
	case '?':
		switch {
		case second == '>':
			l.state = inHTML
			return l.emit(CloseTag, i, l.newlineEnd(i+2))
		case second == '-' && third == '>':
			return l.member(l.emit(Arrow, i, i+3))
		case second == '?':
			size = withEquals(2, third)
		}
	case '=', '!':
		switch {
		case c == '=' && second == '>':
			return l.emit(DoubleArrow, i, i+2)
		case second == '=':
			size = withEquals(2, third)
		}
	case '<', '>', '*':
		if end := l.heredocStart(i, i); end > i {
			return end
		}
		size = angleSize(c, second, third)
	case '-', '+', '&', '|':
		switch {
		case c == '-' && second == '>':
			return l.member(l.emit(Arrow, i, i+2))
		case second == c, second == '=', c == '|' && second == '>':
			size = 2
		}
	default:
		size = withEquals(1, second)
	}
	if size == 1 {
		return l.emit(Kind(c), i, i+1)
	}
	return l.emit(Operator, i, i+size)
}

// angleSize measures an operator that starts with "<", ">" or "*". Each can be
// doubled, and then take an equals sign.
func angleSize(c, second, third byte) int {
	switch {
	case second == c:
		return withEquals(2, third)
	case c == '<' && second == '=' && third == '>':
		return 3
	case c == '<' && second == '>':
		return 2
	}
	return withEquals(1, second)
}

func withEquals(size int, next byte) int {
	if next == '=' {
		return size + 1
	}
	return size
}

// member reads the name after an arrow, which is never a keyword or qualified.
func (l *lexer) member(i int) int {
	if !IsNameStart(l.at(i)) {
		i = l.gap(i)
		if !IsNameStart(l.at(i)) {
			return i
		}
	}
	return l.emit(Ident, i, l.nameEnd(i+1))
}

// parenthesis reads a cast or a lone "(".
func (l *lexer) parenthesis(i int) int {
	if start := l.blanksEnd(i + 1); IsNameStart(l.at(start)) {
		end := l.nameEnd(start)
		if closing := l.blanksEnd(end); l.at(closing) == ')' && isCastType(l.src[start:end]) {
			return l.emit(Cast, i, closing+1)
		}
	}
	return l.emit('(', i, i+1)
}

func isCastType(name []byte) bool {
	var lower [len("boolean")]byte
	if len(name) > len(lower) {
		return false
	}
	for i, c := range name {
		lower[i] = c | 0x20
	}
	switch string(lower[:len(name)]) {
	case "int", "integer", "float", "double", "real", "string", "binary",
		"array", "object", "bool", "boolean", "unset", "void":
		return true
	}
	return false
}

func (l *lexer) number(start int) int {
	if end := l.prefixedEnd(start); end > start {
		return l.emit(Number, start, end)
	}
	i := l.digitsEnd(start, 10)
	if l.at(i) == '.' {
		i = l.digitsEnd(i+1, 10)
	}
	if l.at(i)|0x20 == 'e' {
		exponent := i + 1
		if c := l.at(exponent); c == '+' || c == '-' {
			exponent++
		}
		if isDigit(l.at(exponent)) {
			i = l.digitsEnd(exponent, 10)
		}
	}
	return l.emit(Number, start, i)
}

// prefixedEnd returns the end of a 0x, 0o or 0b number at i, or i.
func (l *lexer) prefixedEnd(i int) int {
	if l.at(i) != '0' {
		return i
	}
	var base byte
	switch l.at(i+1) | 0x20 {
	case 'x':
		base = 16
	case 'o':
		base = 8
	case 'b':
		base = 2
	}
	if end := l.digitsEnd(i+2, base); end > i+2 {
		return end
	}
	return i
}

// digitsEnd steps over digits and the single underscores between them.
func (l *lexer) digitsEnd(i int, base byte) int {
	for digitValue(l.at(i)) < base {
		i++
		if l.at(i) == '_' && digitValue(l.at(i+1)) < base {
			i++
		}
	}
	return i
}

func digitValue(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case (c|0x20)-'a' < 6:
		return (c | 0x20) - 'a' + 10
	}
	return 16
}
