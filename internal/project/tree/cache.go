package tree

import (
	"sync"
	"time"
)

// Stamp says which state of a file something was read from. It is the one rule for reusing a read: the
// signature is the same now, and was already old when the read began. A younger signature proves
// nothing, because a second write in the same tick of the clock would not change it.
//
// The zero value never holds.
type Stamp struct {
	Signature Signature
	// settled means that the signature predates the read.
	settled bool
}

// NewStamp stamps a read. began was taken before the signature, and the signature before the content.
func NewStamp(began time.Time, signature Signature) Stamp {
	return Stamp{Signature: signature, settled: signature.Predates(began)}
}

// Holds reports whether a file with this signature still has the content that was read.
func (s Stamp) Holds(now Signature) bool { return s.settled && s.Signature == now }

// Cache keeps a value for each file that it was read from, for as long as the read's Stamp holds.
// The zero value is an empty cache. It is safe for concurrent use; two callers may both read a file.
type Cache[T any] struct{ entries sync.Map }

type cached[T any] struct {
	stamp Stamp
	value T
}

// Get returns the value for the file at an absolute path. It calls read unless the last value still holds.
func (c *Cache[T]) Get(path string, read func() T) T {
	began := time.Now()
	return c.GetStamped(path, NewStamp(began, Stat(path)), read)
}

// GetStamped is Get for a caller that has just taken the file's signature itself.
func (c *Cache[T]) GetStamped(key string, stamp Stamp, read func() T) T {
	value, _ := c.load(key, stamp, func() (T, error) { return read(), nil })
	return value
}

// Load is Get for a read that can fail. A failure is not kept.
func (c *Cache[T]) Load(path string, read func() (T, error)) (T, error) {
	began := time.Now()
	return c.load(path, NewStamp(began, Stat(path)), read)
}

func (c *Cache[T]) load(key string, stamp Stamp, read func() (T, error)) (T, error) {
	if entry, found := c.entries.Load(key); found {
		if old := entry.(*cached[T]); old.stamp.Holds(stamp.Signature) {
			return old.value, nil
		}
	}
	value, err := read()
	if err == nil && stamp.settled {
		c.entries.Store(key, &cached[T]{stamp, value})
	}
	return value, err
}
