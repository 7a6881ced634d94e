package page

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"
)

func TestAScreenshotReplacesOnlyAnEarlierOne(t *testing.T) {
	var logo bytes.Buffer
	if err := png.Encode(&logo, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	shot, dir := marked(logo.Bytes()), t.TempDir()
	if _, err := png.Decode(bytes.NewReader(shot)); err != nil {
		t.Errorf("the marked image is no PNG: %v", err)
	}
	for name, content := range map[string][]byte{"logo.png": logo.Bytes(), "shot.png": shot} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, allowed := range map[string]bool{"logo.png": false, "shot.png": true, "new.png": true, "new.php": false} {
		if err := checkScreenshot(name, dir); (err == nil) != allowed {
			t.Errorf("%s: %v", name, err)
		}
	}
}
