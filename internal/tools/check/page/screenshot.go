package page

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/tree"
)

const (
	// pngHeader is the length of a PNG's signature and its first chunk, after which any chunk may follow.
	pngHeader = 33
	// mark is the type and the data of a text chunk that tells Probe's screenshots from the user's images.
	mark = "tEXtSoftware\x00Probe"
)

// checkScreenshot is an error unless the file is new, or an earlier screenshot.
func checkScreenshot(name, cwd string) error {
	if name == "" {
		return nil
	}
	path := project.Absolute(name, cwd)
	if !strings.HasSuffix(strings.ToLower(name), ".png") || tree.CannotHoldReport(path) {
		return fault.New(fault.Usage, "--screenshot is %s. Name a .png file.", name)
	}
	if tree.HasContent(path) && !bytes.Contains(tree.Head(path, 2*pngHeader), []byte(mark)) {
		return fault.New(fault.Usage, "--screenshot is %s, which holds something other than a screenshot of Probe's. Name another file, or remove it.", name)
	}
	return nil
}

// marked returns the image with the mark.
func marked(png []byte) []byte {
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(mark)-len("tEXt")))
	chunk = append(chunk, mark...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE([]byte(mark)))
	at := min(pngHeader, len(png))
	return slices.Concat(png[:at], chunk, png[at:])
}
