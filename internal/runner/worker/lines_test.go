package worker

import (
	"bufio"
	"strings"
	"testing"

	"probe/internal/base/bounded"
)

func TestALineIsWholeOrRefused(t *testing.T) {
	longest := strings.Repeat("x", int(bounded.MiB))
	from := bufio.NewReader(strings.NewReader("\n" + longest + "\n" + longest + "x\n"))
	for _, want := range []string{"", longest} {
		if line, err := readLine(from, bounded.MiB); err != nil || string(line) != want {
			t.Fatalf("got %d bytes and %v, want %d", len(line), err, len(want))
		}
	}
	if _, err := readLine(from, bounded.MiB); !bounded.IsRefusal(err) || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("a longer line gave %v", err)
	}
}
