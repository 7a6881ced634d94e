package tree

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAFileOfItsOwnHoldsAReport(t *testing.T) {
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "old.xml"))
	check(t, err)
	defer func() { _ = file.Close() }()

	for path, want := range map[string]bool{
		file.Name(): false, dir + "/new/report.xml": false, "/dev/shm/report.xml": false, "/development/report.xml": false,
		dir: true, dir + "/-": true, "/dev/stdout": true, "/dev/null": true,
		fmt.Sprint("/dev/fd/", file.Fd()): true, fmt.Sprint("/proc/self/fd/", file.Fd()): true,
	} {
		if got := CannotHoldReport(path); got != want {
			t.Errorf("CannotHoldReport(%s) is %t", path, got)
		}
	}
}
