package filetree

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"probe/internal/project/tree"
)

// A pack has at most MaxParts parts, and PackBytes before it is compressed.
const (
	PackBytes = 4 << 20
	MaxParts  = 1000
)

// Part is as much of a file's content or of a folder's listing, from an offset, as fits a pack.
type Part struct {
	Path   string
	Entry  Entry
	Offset int64
}

// Size counts the part's bytes.
func (p Part) Size() int64 { return min(p.Entry.Size-p.Offset, PackBytes) }

// Changed is the error for a file that no longer has the content that its tree says.
type Changed struct{ Path string }

func (c *Changed) Error() string { return c.Path + " has changed since the run began" }

// Request encodes the wish for a pack of these parts.
func Request(parts []Part) []byte {
	var text []byte
	for _, part := range parts {
		text = fmt.Appendf(text, "%s\x00%d\x00", part.Path, part.Offset)
	}
	return compress(text)
}

var errRequest = errors.New("the request for files cannot be read")

// Pack answers a request for parts of root, which was scanned in the folder dir. Nothing else can be asked for.
func Pack(dir string, root Entry, request []byte) ([]byte, error) {
	text, err := decompress(request)
	fields := strings.Split(string(text), "\x00")
	if err != nil || len(fields)%2 != 1 {
		return nil, errRequest
	}
	var pack []byte
	for one := range slices.Chunk(fields[:len(fields)-1], 2) {
		e, found := root.Find(one[0])
		offset, err := strconv.ParseInt(one[1], 10, 64)
		part := Part{Path: one[0], Entry: e, Offset: offset}
		if !found || err != nil || offset < 0 || offset > e.Size || int64(len(pack))+part.Size() > PackBytes {
			return nil, errRequest
		}
		content, err := part.read(dir)
		if err != nil {
			return nil, err
		}
		pack = append(pack, content...)
	}
	return compress(pack), nil
}

// read gives the part as it was scanned, or else an error.
func (p Part) read(dir string) ([]byte, error) {
	e, file := p.Entry, dir+"/"+p.Path
	switch {
	case e.Mode.IsDir():
		return e.Folder.Listing()[p.Offset:][:p.Size()], nil
	case int64(len(e.kept)) == e.Size:
		return []byte(e.kept[p.Offset:][:p.Size()]), nil
	}
	content := make([]byte, p.Size())
	if err := readAt(file, content, p.Offset); err != nil {
		return nil, &Changed{p.Path}
	}
	var holds bool
	if p.Size() == e.Size {
		holds = tree.HashBytes(content) == e.Hash
	} else {
		holds = e.stamp.Holds(tree.Stat(file)) || tree.HashFile(file) == e.Hash
	}
	if !holds {
		return nil, &Changed{p.Path}
	}
	return content, nil
}

func readAt(name string, into []byte, offset int64) error {
	// Opening a pipe that has taken the file's place would wait for ever.
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return io.ErrUnexpectedEOF
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = file.ReadAt(into, offset)
	return err
}

// Unpack returns the content of each of the parts that a pack was requested for. It checks no hash.
func Unpack(parts []Part, pack []byte) (contents [][]byte, err error) {
	rest, err := decompress(pack)
	for _, part := range parts {
		if err != nil || int64(len(rest)) < part.Size() {
			return nil, fmt.Errorf("%s arrived damaged", part.Path)
		}
		contents, rest = append(contents, rest[:part.Size()]), rest[part.Size():]
	}
	return contents, nil
}

// compress uses a window no larger than it needs, since setting one up takes longer than a small pack does.
func compress(content []byte) []byte {
	window := zstd.MinWindowSize
	for window < min(len(content), PackBytes) {
		window *= 2
	}
	// These options are valid.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window), zstd.WithEncoderLevel(zstd.SpeedFastest))
	return encoder.EncodeAll(content, nil)
}

func decompress(packed []byte) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(PackBytes))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(packed, nil)
}
