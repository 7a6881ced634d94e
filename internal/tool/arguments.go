package tool

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project/config"
)

// Stdin is the caller's input. An input that has a method Complete(Stdin) error gets it before the tool runs.
type Stdin struct {
	io.Reader
	IsTerminal bool
}

// List is an argument that takes several values. In JSON it may also be one string.
type List []string

// UnmarshalJSON implements json.Unmarshaler.
func (l *List) UnmarshalJSON(data []byte) error {
	var one string
	if bytes.HasPrefix(data, []byte(`"`)) && json.Unmarshal(data, &one) == nil {
		*l = List{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(l))
}

// Split returns the values, cutting each at commas and line breaks unless whole says that it is one value.
func (l List) Split(whole func(string) bool) []string {
	var values []string
	for _, item := range l {
		if whole != nil && item != "" && whole(item) {
			values = append(values, item)
			continue
		}
		for value := range strings.FieldsFuncSeq(item, func(r rune) bool { return r == ',' || r == '\n' }) {
			value = strings.TrimSpace(value)
			if value != "" {
				values = append(values, value)
			}
		}
	}
	return values
}

// Word is an argument that is text, and may be a number in JSON.
type Word string

// UnmarshalJSON implements json.Unmarshaler.
func (w *Word) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*w = Word(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(w))
}

// Timeout reads a timeout_ms argument, which if nil leaves it to the setting. 0 is no limit.
func Timeout(millis *int, setting time.Duration) (time.Duration, error) {
	if millis == nil {
		return setting, nil
	}
	if *millis < 0 || *millis > config.MaxMillis {
		return 0, fault.New(fault.Usage, "timeout_ms is %d. Give a number of milliseconds, or 0 for no limit.", *millis)
	}
	return time.Duration(*millis) * time.Millisecond, nil
}
