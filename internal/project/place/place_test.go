package place

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFolderThatIsYetToBeMadeIsNamedWithoutLinks(t *testing.T) {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.Symlink(dir, dir+"/link")
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := WithoutLinks(dir + "/link/probe/slot"); got != dir+"/probe/slot" {
		t.Errorf("got %s", got)
	}
}
