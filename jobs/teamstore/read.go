package teamstore

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// ErrEmpty means that no writer has made the buckets yet.
var ErrEmpty = errors.New("no writer has used it yet")

// Position is how far the two key-value buckets have been read. The zero value is their start.
type Position struct {
	// Epoch differs for buckets that were made anew.
	Epoch string `json:"epoch,omitempty"`
	Runs  uint64 `json:"runs,omitempty"`
	Reds  uint64 `json:"reds,omitempty"`
}

// Covers reports whether all has been read that was at the other position.
func (p Position) Covers(other Position) bool {
	return p.Epoch == other.Epoch && p.Runs >= other.Runs && p.Reds >= other.Reds
}

// News is what the store has got between two positions.
type News struct {
	// From is zero if the store is not the one that was read before.
	From, To Position
	// Oldest is the revision below which runs have been dropped, perhaps with the reds that revoked them.
	Oldest uint64
	// Now is the server's time, which it was no earlier than at Asked on this machine.
	Now, Asked time.Time

	Runs []Run
	// Damaged counts the entries that are no run with a valid signature.
	Damaged int
	// Reds has the time of each test file's latest.
	Reds map[string]time.Time
}

// Run is a summary whose signature is that of By. Whether to trust that key is the caller's choice.
type Run struct {
	Revision uint64
	By       string
	Summary  []byte
}

// Since reads what is new. That takes one round trip if nothing is.
func (c *Client) Since(ctx context.Context, known Position) (news News, err error) {
	err = c.do(ctx, func(ctx context.Context) error {
		news, err = c.since(ctx, known)
		return err
	})
	return news, err
}

func (c *Client) since(ctx context.Context, known Position) (News, error) {
	asked, buckets := time.Now(), [2]string{runsBucket, redsBucket}
	var infos [2]*jetstream.StreamInfo
	err := each(len(buckets), func(i int) error {
		stream, err := c.js.Stream(ctx, keyValueStream(buckets[i]))
		if err == nil {
			infos[i] = stream.CachedInfo()
		}
		return err
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return News{}, ErrEmpty
	} else if err != nil {
		return News{}, err
	}
	runs, reds := infos[0], infos[1]
	if runs.TimeStamp.IsZero() {
		return News{}, errors.New("its server is older than NATS 2.10")
	}
	news := News{
		To:     Position{Epoch: fmt.Sprintf("%x-%x", runs.Created.UnixNano(), reds.Created.UnixNano()), Runs: runs.State.LastSeq, Reds: reds.State.LastSeq},
		Oldest: runs.State.FirstSeq, Now: runs.TimeStamp, Asked: asked, Reds: map[string]time.Time{},
	}
	if news.To.Covers(known) {
		news.From = known
	}

	var entries [2][]jetstream.KeyValueEntry
	read := [2]uint64{news.From.Runs, news.From.Reds}
	err = each(len(buckets), func(i int) (err error) {
		if infos[i].State.LastSeq > read[i] {
			entries[i], err = c.entriesAfter(ctx, buckets[i], read[i])
		}
		return err
	})
	if err != nil {
		return News{}, err
	}
	// In a cluster, the two buckets may be on servers whose clocks differ. Less than a second is the answers' own delay.
	skew := runs.TimeStamp.Sub(reds.TimeStamp).Truncate(time.Second)
	for _, entry := range entries[1] {
		news.takeRed(c.options.Project, entry.Key(), entry.Created().Add(skew))
	}
	for _, entry := range entries[0] {
		// Checking the signatures of a full bucket takes seconds.
		if ctx.Err() != nil {
			return News{}, ctx.Err()
		}
		// The readers' reds of a run that is older than their bucket are lost.
		if !news.takeRed(c.options.Project, entry.Key(), entry.Created()) && entry.Created().After(reds.Created.Add(skew)) {
			news.takeRun(c.options.Project, entry)
		}
	}
	return news, nil
}

// takeRed reports whether the key is that of a red. Any entry under it counts, even one that says that it is deleted.
func (n *News) takeRed(project, key string, at time.Time) bool {
	encoded, isRed := strings.CutPrefix(key, redKey(project, ""))
	file, err := base64.RawURLEncoding.DecodeString(encoded)
	if isRed && err == nil && at.After(n.Reds[string(file)]) {
		n.Reds[string(file)] = at
	}
	return isRed
}

func (n *News) takeRun(project string, entry jetstream.KeyValueEntry) {
	if run, isGenuine := unseal(project, entry.Value()); isGenuine {
		n.Runs = append(n.Runs, Run{Revision: entry.Revision(), By: run.By, Summary: run.Summary})
	} else {
		n.Damaged++
	}
}

// maxEntryBytes bounds what is read of one bucket, on a server that lets it grow.
const maxEntryBytes = 64 << 20

func (c *Client) entriesAfter(ctx context.Context, bucket string, revision uint64) (entries []jetstream.KeyValueEntry, err error) {
	values, err := c.js.KeyValue(ctx, bucket)
	if err != nil {
		return nil, err
	}
	// The watcher ends with the exchange's context.
	watcher, err := values.Watch(ctx, c.options.Project+".>", jetstream.ResumeFromRevision(revision+1))
	if err != nil {
		return nil, err
	}
	for size := 0; size <= maxEntryBytes; {
		select {
		case entry, isOpen := <-watcher.Updates():
			if !isOpen {
				return nil, io.ErrUnexpectedEOF
			}
			if entry == nil {
				return entries, nil
			}
			entries, size = append(entries, entry), size+len(entry.Key())+len(entry.Value())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, fmt.Errorf("%s holds more than %d MiB", bucket, maxEntryBytes>>20)
}

// MaxPackBytes bounds a pack.
const MaxPackBytes = 16 << 20

// Packs fetches the packs of these names. With an error, it still returns those that came whole.
func (c *Client) Packs(ctx context.Context, names []string) (map[string][]byte, error) {
	contents := make([][]byte, len(names))
	err := c.do(ctx, func(ctx context.Context) error {
		objects, err := c.js.ObjectStore(ctx, packsBucket)
		if err != nil {
			return err
		}
		return each(len(names), func(i int) (err error) {
			contents[i], err = readPack(ctx, objects, c.options.Project, names[i])
			return err
		})
	})
	packs := map[string][]byte{}
	for i, content := range contents {
		if content != nil {
			packs[names[i]] = content
		}
	}
	return packs, err
}

func readPack(ctx context.Context, objects jetstream.ObjectStore, project, name string) ([]byte, error) {
	object, err := objects.Get(ctx, project+"/"+name)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	content, err := io.ReadAll(io.LimitReader(object, MaxPackBytes))
	if err != nil {
		return nil, err
	}
	if PackName(content) != name {
		return nil, errors.New("a pack is damaged")
	}
	return content, nil
}
