package worker

import (
	"bufio"

	"probe/internal/base/bounded"
)

// readLine gives the next line without its break. A line beyond the limit is a bounded.Refusal, in time linear in the limit.
func readLine(from *bufio.Reader, limit bounded.Limit) (line []byte, err error) {
	for more := true; more; {
		var piece []byte
		piece, more, err = from.ReadLine()
		if err != nil {
			return nil, err
		}
		line = append(line, piece...)
		if len(line) > int(limit) {
			return nil, bounded.Refusal("PHP sent an event of more than " + limit.String())
		}
	}
	return line, nil
}
