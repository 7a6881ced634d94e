package matrixfile

import (
	"fmt"
	"os"
	"testing"
)

func TestAPlanMayComeThroughAPipe(t *testing.T) {
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	text := sealed(planFormat, encoded(t, Plan{Options: Options{Repeat: 2}, Shards: []Share{{3, [][]string{{"a"}}}}}))
	path := fmt.Sprintf("/dev/fd/%d", from.Fd())
	go func() {
		_, _ = to.Write(text)
		_ = to.Close()
	}()
	var plan Plan
	if _, err := planFormat.read(path, "the plan", &plan); err != nil || plan.Options.Repeat != 2 {
		t.Errorf("got %+v, %v", plan, err)
	}
}
