package team

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/history"
)

// maxPasses bounds the downloaded passes that are looked at for one test file.
const maxPasses = 6

// shared is the downloaded passes that count, and the reds, in this machine's time. It does not change, since calls share it.
type shared struct {
	// key identifies all that it was made from.
	key     tree.Hash
	records *record.Cache
	// by has the writer's public key for each pass, by its file and time.
	by    map[pass]string
	packs map[string]*record.Cache
}

type pass struct {
	file string
	at   int64
}

// Present gives a key's value now, given the recorded one.
type Present func(key input.Key, was string) string

// Fetch implements record.Source. It downloads no pack.
func (s *Session) Fetch(own *record.Cache) *record.Cache {
	if !s.IsOn() {
		return nil
	}
	s.own = own
	s.shared = s.gather()
	if !s.shared.records.HasRecords() {
		return nil
	}
	return s.shared.records
}

// isSameFile reports whether the run had the test file as it is now.
func (s *Session) isSameFile(r run, file string) bool {
	hash := s.snapshot.Hash(file)
	return hash != "" && r.Summary.Files[file].Hash == input.Short(hash)
}

func (s *Session) isRevoked(r run, file string) bool { return r.Summary.Began <= s.index.Reds[file] }

func (s *Session) isExpired(r run) bool {
	maxAge := s.call.Config.MaxAge
	return maxAge > 0 && s.began.Sub(time.UnixMilli(r.Summary.Began+s.index.Offset)) > maxAge
}

// offers has, for each test file, the runs whose pass of it may hold, newest first.
func (s *Session) offers() map[string][]run {
	offers := map[string][]run{}
	for _, r := range s.current().Runs {
		if s.isExpired(r) {
			continue
		}
		for file := range r.Summary.Files {
			if s.isSameFile(r, file) && !s.isRevoked(r, file) {
				offers[file] = append(offers[file], r)
			}
		}
	}
	return offers
}

// gather makes one cache of the downloaded passes and the reds, unless the last call did so from the same.
func (s *Session) gather() *shared {
	offers, downloaded, x := s.offers(), s.copies.downloaded(), s.index
	digest := tree.NewDigest()
	digest.Add(strconv.FormatInt(x.Offset, 10))
	for _, file := range slices.Sorted(maps.Keys(offers)) {
		here := slices.DeleteFunc(offers[file], func(r run) bool { return !downloaded[r.Summary.Pack] })
		offers[file] = here[:min(len(here), maxPasses)]
		for _, r := range offers[file] {
			digest.Add(file, r.By, r.Summary.Pack, strconv.FormatInt(r.Summary.Began, 10))
		}
	}
	reds := slices.DeleteFunc(slices.Sorted(maps.Keys(x.Reds)), func(file string) bool { return s.snapshot.Hash(file) == "" })
	for _, file := range reds {
		digest.Add(file, strconv.FormatInt(x.Reds[file], 10))
	}
	last := s.memory.shared.Load()
	if last != nil && last.key == digest.Sum() {
		return last
	}

	next := &shared{key: digest.Sum(), records: &record.Cache{}, by: map[pass]string{}, packs: map[string]*record.Cache{}}
	for _, file := range reds {
		next.records.Add(file, record.Record{At: x.Reds[file] + x.Offset})
	}
	for _, file := range slices.Sorted(maps.Keys(offers)) {
		for _, r := range slices.Backward(offers[file]) {
			for _, made := range s.openPack(r.Summary.Pack, last, next).Records(file) {
				made.At = r.Summary.Began + x.Offset
				next.records.Add(file, made)
				next.by[pass{file, made.At}] = r.By
			}
		}
	}
	s.memory.shared.Store(next)
	return next
}

// openPack gives no records for a pack that cannot be read.
func (s *Session) openPack(name string, last, next *shared) *record.Cache {
	records := next.packs[name]
	if records == nil && last != nil && last.key != "" {
		records = last.packs[name]
	}
	if records == nil {
		var err error
		records, err = s.copies.open(name)
		if err != nil {
			// What is made without it serves no later call.
			records, next.key = &record.Cache{}, ""
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			s.report("has a pack that cannot be read", err)
		}
	}
	next.packs[name] = records
	return records
}

// DownloadNewest gets the newest pass of every test file, for a checkout that has none. It reports whether anything came.
func (s *Session) DownloadNewest() bool {
	return s.IsOn() && s.Download(slices.Collect(maps.Keys(s.offers())), 1, nil)
}

// Download gets the newest passes of each of these files, up to depth of them. With present, it passes over
// the runs that had another toolchain. It reports whether anything came.
func (s *Session) Download(files []string, depth int, present Present) bool {
	// A file that is red here runs in any case.
	return s.download(slices.DeleteFunc(slices.Clone(files), s.own.Revoked), depth, present)
}

func (s *Session) download(files []string, depth int, present Present) bool {
	if !s.IsOn() || len(files) == 0 {
		return false
	}
	offers, downloaded, wanted := s.offers(), s.copies.downloaded(), map[string]bool{}
	for _, file := range files {
		fitting := slices.DeleteFunc(offers[file], func(r run) bool { return len(toolchainChanges(r, present)) > 0 })
		for _, r := range fitting[:min(len(fitting), depth)] {
			if !downloaded[r.Summary.Pack] && !s.requested[r.Summary.Pack] {
				wanted[r.Summary.Pack] = true
			}
		}
	}
	if len(wanted) == 0 || s.clock.server.IsZero() {
		return false
	}
	maps.Copy(s.requested, wanted)
	var packs map[string][]byte
	err := s.ask(func(ctx context.Context) (err error) {
		packs, err = s.client.Packs(ctx, slices.Collect(maps.Keys(wanted)))
		return err
	})
	if err != nil {
		s.report("did not give all its records", err)
	}
	for name, pack := range packs {
		if err := s.copies.save(name, pack); err != nil {
			s.notices.Add(fmt.Sprintf("The team's store gave records that cannot be saved: %v.", err))
			return false
		}
	}
	return len(packs) > 0
}

// toolchainChanges lists how this machine is known to differ from the run's, the likeliest root cause first.
func toolchainChanges(r run, present Present) (changes []input.Change) {
	if present == nil {
		return nil
	}
	for key, was := range r.Summary.Toolchain {
		if is := present(key, was); is != was && is != "" {
			changes = append(changes, input.Change{Key: key, Was: was, Is: is})
		}
	}
	slices.SortFunc(changes, input.CompareChanges)
	return changes
}

// AddDurations gives a history the team's times for the test files that it has none of.
func (s *Session) AddDurations(past *history.History) {
	if !s.IsOn() {
		return
	}
	for _, r := range s.current().Runs {
		for file, theirs := range r.Summary.Files {
			known, hash := past.Files[file], s.snapshot.Hash(file)
			if known.Millis > 0 || theirs.Millis <= 0 || hash == "" {
				continue
			}
			known.Millis = theirs.Millis
			if s.isSameFile(r, file) {
				known.Hash = hash
			}
			if past.Files == nil {
				past.Files = map[string]history.File{}
			}
			past.Files[file] = known
		}
	}
}
