package filetree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestListingTakesOnlyPlainNames(t *testing.T) {
	t.Parallel()
	for _, names := range [][]string{{""}, {"."}, {".."}, {"../a"}, {"/a"}, {"a/b"}, {"a", "a"}, {"b", "a"}} {
		folder := &Folder{}
		for _, name := range names {
			folder.Entries = append(folder.Entries, Entry{Name: name})
		}
		if _, err := Decode(folder.Listing()); err == nil {
			t.Errorf("%q was taken", names)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add((&Folder{Entries: []Entry{{Name: "a\xff", Mode: 0o644, Size: 1, Hash: "ab"}, {Name: "b", Mode: fs.ModeSymlink, Target: "a"}}}).Listing())
	f.Fuzz(func(t *testing.T, listing []byte) {
		folder, err := Decode(listing)
		if err != nil {
			return
		}
		if again, err := Decode(folder.Listing()); err != nil || !slices.Equal(again.Entries, folder.Entries) {
			t.Errorf("%+v came back as %+v: %v", folder, again, err)
		}
	})
}

func TestCheck(t *testing.T) {
	t.Parallel()
	link := func(target string) []Entry { return []Entry{{Name: "l", Mode: fs.ModeSymlink, Target: target}} }
	deep := Entry{Name: "f"}
	for range MaxDepth {
		deep = NewFolder("d", 0o755, []Entry{deep})
	}
	many := Entry{Name: "m", Mode: fs.ModeDir, Folder: &Folder{Entries: make([]Entry, 1000)}}
	for _, c := range []struct {
		entries []Entry
		want    string
	}{
		{link("../a"), ""}, {link(".."), ""}, {link("../.."), "leads out"}, {link("/etc"), "leads out"}, {link("other/../a"), "leads out"}, {link(""), "leads out"},
		{[]Entry{{Name: "p", Mode: fs.ModeNamedPipe}}, "no file"}, {[]Entry{{Name: "s", Mode: fs.ModeSetuid}}, "no file"},
		{[]Entry{{Name: "f", Size: MaxFileBytes + 1}}, "sub/f has 1024 MiB"}, {slices.Repeat([]Entry{{Name: "f", Size: MaxFileBytes}}, 9), "more than 8 GiB"},
		{[]Entry{deep}, "folders deep"}, {slices.Repeat([]Entry{many}, MaxEntries/1000), "more than 500000"},
	} {
		err := Check(NewFolder("", 0o755, []Entry{NewFolder("sub", 0o755, c.entries)}))
		if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v gave %v, want %q", c.entries[0], err, c.want)
		}
	}
}

func TestPackGivesNothingButTheTree(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	root, err := NewScanner(dir).Scan(nil)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, ".env"), []byte("secret"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, request := range [][]byte{Request([]Part{{Path: ".env"}}), Request([]Part{{Path: ".."}}), Request([]Part{{Path: ".", Offset: 9}}), []byte("noise")} {
		if pack, err := Pack(dir, root, request); err == nil {
			t.Errorf("%q gave %q", request, pack)
		}
	}
}
