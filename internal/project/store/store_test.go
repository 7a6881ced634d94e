package store

import (
	"os"
	"sync"
	"testing"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
)

const newer = `{"version":3,"data":{"another":"shape"}}`

func holding(t *testing.T, text string) Document[int] {
	t.Helper()
	d := Document[int]{Path: t.TempDir() + "/count.json", Version: 2}
	if err := os.WriteFile(d.Path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return d
}

func holds(path, want string) bool {
	text, err := os.ReadFile(path)
	return err == nil && string(text) == want
}

func TestDamagedDocumentIsSetAsideOnce(t *testing.T) {
	for _, text := range []string{"", `{"version":2,"da`, `{"data":1}`, `{"version":2,"data":"text"}`, "\x00\xff"} {
		d, notices := holding(t, text), 0
		d.Damaged = func(string) { notices++ }
		for range 2 {
			if got, err := d.Read(); got != 0 || err != nil || notices != 1 || !holds(d.Path+".damaged", text) {
				t.Errorf("%q: read %d, %v, with %d notices", text, got, err, notices)
			}
		}
	}
}

func TestNewerDocumentIsRefusedAndUntouched(t *testing.T) {
	d := holding(t, newer)
	_, err := d.Read()
	for name, err := range map[string]error{"Read": err, "Update": d.Update(func(n *int) { *n++ }), "Remove": d.Remove()} {
		if err == nil || fault.From(err).ID != fault.Version {
			t.Errorf("%s: %v", name, err)
		}
	}
	if !holds(d.Path, newer) {
		t.Error("the document was changed")
	}
}

func TestConcurrentUpdatesAllCountAndReadersSeeWholeDocuments(t *testing.T) {
	d := Document[int]{Path: t.TempDir() + "/new/count.json", Version: 1, Damaged: func(notice string) { t.Error(notice) }}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for done := range 10 {
				if err := d.Update(func(n *int) { *n++ }); err != nil {
					t.Error(err)
				}
				if n, err := d.Read(); err != nil || n <= done {
					t.Errorf("read %d, %v after %d updates of its own", n, err, done+1)
				}
			}
		})
	}
	group.Wait()
	if n, err := d.Read(); n != 80 || err != nil {
		t.Errorf("read %d, %v, want 80", n, err)
	}
}

func TestOversizedDocumentIsSetAsideUnread(t *testing.T) {
	d, notice := holding(t, `{"version":2,"data":1}`), ""
	d.Damaged = func(text string) { notice = text }
	if err := os.Truncate(d.Path, int64(bounded.Generated)+1); err != nil {
		t.Fatal(err)
	}
	if got, err := d.Read(); got != 0 || err != nil || notice != "count.json is set aside, because it has 2147483649 bytes, and the limit is 2 GiB." {
		t.Errorf("read %d, %v, with the notice %q", got, err, notice)
	}
	if _, err := os.Stat(d.Path); err == nil {
		t.Error("it is still in the way")
	}
}
