package subprocess

import (
	"fmt"
	"strings"
)

// Capture keeps output in bounded memory. Of more than Limit bytes it keeps both ends.
type Capture struct {
	Limit int

	head, tail []byte
	total      int
}

func (c *Capture) Write(text []byte) (int, error) {
	c.total += len(text)
	fits := min(len(text), c.Limit/2-len(c.head))
	c.head, c.tail = append(c.head, text[:fits]...), append(c.tail, text[fits:]...)
	if keep := c.Limit - len(c.head); len(c.tail) > 2*keep {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-keep:]...)
	}
	return len(text), nil
}

// IsCut reports whether some of the output is gone.
func (c *Capture) IsCut() bool { return c.total > c.Limit }

// String is valid UTF-8, with a marker where the output was cut.
func (c *Capture) String() string {
	text := string(c.head) + string(c.tail)
	if c.IsCut() {
		text = fmt.Sprintf("%s\n… [%d bytes cut] …\n%s", c.head, c.total-c.Limit, c.tail[len(c.tail)-(c.Limit-len(c.head)):])
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
