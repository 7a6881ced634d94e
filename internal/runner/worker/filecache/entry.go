package filecache

import (
	"bytes"
	"encoding/binary"
	"time"

	"probe/internal/project/tree"
)

// An entry starts with PHP's zend_file_cache_metainfo. These are its offsets on a 64-bit, little-endian machine.
const (
	magic         = "OPCACHE\x00"
	scriptSizeAt  = 40
	stringsSizeAt = 48
	scriptAt      = 56
	mtimeAt       = 64
	headerSize    = 80
	wordSize      = 8
	// maxScriptStruct bounds the size of the zend_persistent_script that follows.
	maxScriptStruct = 1024
)

// layout says where an entry has its source's mtime. It is in the header, and again in the script, at a place that differs between versions of PHP.
type layout struct{ secondMtimeAt int }

// layoutOf learns the layout from an entry whose source's mtime is known.
func layoutOf(sample []byte, mtime int64) (l layout, understood bool) {
	for at := headerSize; at < headerSize+maxScriptStruct; at += wordSize {
		if l = (layout{at}); mtime > 0 && l.isWhole(sample) && l.isDated(sample, mtime) {
			return l, true
		}
	}
	return layout{}, false
}

func (l layout) isWhole(entry []byte) bool {
	return len(entry) >= l.secondMtimeAt+wordSize && bytes.HasPrefix(entry, []byte(magic)) && word(entry, scriptAt) == 0 &&
		int64(len(entry)) == headerSize+word(entry, scriptSizeAt)+word(entry, stringsSizeAt)
}

func (l layout) isDated(entry []byte, mtime int64) bool {
	return word(entry, mtimeAt) == mtime && word(entry, l.secondMtimeAt) == mtime
}

// date sets the mtime for which PHP takes the entry, and returns the part of it that has changed. That starts at mtimeAt.
func (l layout) date(entry []byte, mtime int64) []byte {
	binary.LittleEndian.PutUint64(entry[mtimeAt:], uint64(mtime))
	binary.LittleEndian.PutUint64(entry[l.secondMtimeAt:], uint64(mtime))
	return entry[mtimeAt : l.secondMtimeAt+wordSize]
}

// sum hashes an entry apart from its date, which it clears.
func (l layout) sum(entry []byte) tree.Hash {
	l.date(entry, 0)
	return tree.HashBytes(entry)
}

func word(entry []byte, at int) int64 { return int64(binary.LittleEndian.Uint64(entry[at:])) }

// seconds is the file's mtime as PHP sees it.
func seconds(file tree.Signature) int64 { return file.Mtime / int64(time.Second) }
