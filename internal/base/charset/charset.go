// Package charset is the one place where the bytes of a file that a person saved become text.
package charset

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ToUTF8 drops a byte order mark, and converts from UTF-16 if the mark says so. Content without one is returned as it is.
func ToUTF8(content []byte) []byte {
	// The decoders replace what they cannot read, so there is no error.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text
}
