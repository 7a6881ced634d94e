package filecache

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyPackagesThatAnyoneCanGetAreShared(t *testing.T) {
	vendor := t.TempDir()
	list := `{"packages": [
		{"install-path": "../open/tool", "dist": {"type": "zip"}, "notification-url": "https://packagist.org/downloads/"},
		{"install-path": "../own/copy", "dist": {"type": "path"}},
		{"install-path": "../paid/panel", "dist": {"type": "zip"}, "notification-url": "https://repo.packagist.com/acme/downloads/"},
		{"install-path": "../acme/fork", "source": {"type": "git"}},
		{"install-path": null}
	]}`
	if err := os.Mkdir(filepath.Join(vendor, "composer"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(vendor, "composer/installed.json"), []byte(list), 0o600); err != nil {
		t.Fatal(err)
	}
	want := []string{vendor + "/composer/", vendor + "/open/tool/", vendor + "/own/copy/"}
	if got := sharedFolders(vendor); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
