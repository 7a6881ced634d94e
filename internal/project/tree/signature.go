package tree

import (
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Lag bounds how far a file's times fall behind the clock, where they are finer than seconds.
const Lag = 20 * time.Millisecond

// Signature is what a file's metadata says of its content. Every write changes ctime, and nothing
// can set that back. The zero value stands for a file that does not exist.
type Signature struct {
	Size, Mtime, Ctime int64
	Inode              uint64
}

// Stat returns a file's signature, following links.
func Stat(path string) Signature {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return Signature{}
	}
	return SignatureOf(&stat)
}

// minStatShare is the fewest paths that are worth a goroutine.
const minStatShare = 500

// StatAll returns each path's signature. It shares thousands of them among the CPUs.
func StatAll(paths []string) []Signature {
	signatures := make([]Signature, len(paths))
	shares := max(1, min(len(paths)/minStatShare, runtime.GOMAXPROCS(0)))
	stat := func(share int) {
		for i := share * len(paths) / shares; i < (share+1)*len(paths)/shares; i++ {
			signatures[i] = Stat(paths[i])
		}
	}
	var others sync.WaitGroup
	for share := 1; share < shares; share++ {
		others.Go(func() { stat(share) })
	}
	stat(0)
	others.Wait()
	return signatures
}

// SignatureOf takes the signature from a stat call's answer.
func SignatureOf(stat *unix.Stat_t) Signature {
	return Signature{Size: stat.Size, Mtime: stat.Mtim.Nano(), Ctime: stat.Ctim.Nano(), Inode: stat.Ino}
}

// Predates reports whether the file was last written so long before t that any write from t on
// must change the signature. The kernel stamps files with a clock that lags by up to a tick, and
// some file systems keep whole seconds only.
func (s Signature) Predates(t time.Time) bool {
	margin := Lag
	if s.Ctime%int64(time.Second) == 0 {
		margin = 2 * time.Second
	}
	return s.Ctime < t.Add(-margin).UnixNano()
}
