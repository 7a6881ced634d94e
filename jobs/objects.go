package jobs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// bucketPrefix and the project name its object store, which NATS keeps in a stream of that name after objectStreamPrefix.
	bucketPrefix       = "PROBE_FILES_"
	objectStreamPrefix = "OBJ_"
	// objectLifetime need only cover the runners of one run, since each keeps what it has fetched.
	objectLifetime = 10 * time.Minute
	// objectWait bounds the transfer of one object.
	objectWait = 20 * time.Second
	// restAfterFailure is how long a coordinator goes without an object store that has failed it.
	restAfterFailure = time.Minute
)

var errNoObjects = errors.New("the object store failed a moment ago")

// objects is a coordinator's use of the project's object store. The store saves it from uploading the same files
// for each runner, and nothing needs it: where the broker has no room or no permission, runners fetch directly.
type objects struct {
	mu       sync.Mutex
	bucket   jetstream.ObjectStore
	failedAt time.Time
}

func (q *Queue) bucket() string { return bucketPrefix + q.project }

// putObject uploads an object, unless the store has it.
func (q *Queue) putObject(ctx context.Context, o object) error {
	bucket, err := q.openBucket(ctx)
	if err != nil {
		return err
	}
	sending, cancel := context.WithTimeout(ctx, objectWait)
	defer cancel()
	_, err = bucket.GetInfo(sending, o.name)
	isNew := errors.Is(err, jetstream.ErrObjectNotFound)
	if isNew {
		meta := jetstream.ObjectMeta{Name: o.name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(fetchPiece, q.pieceSize()))}}
		_, err = bucket.Put(sending, meta, paced{bytes.NewReader(o.content), func() error { return q.conn.FlushWithContext(sending) }})
	}
	if err != nil && ctx.Err() == nil {
		q.objects.mu.Lock()
		defer q.objects.mu.Unlock()
		// Another coordinator may have removed the store, which the next upload then makes again.
		q.objects.bucket = nil
		if isNew {
			q.objects.failedAt = time.Now()
		}
	}
	return err
}

// paced waits before each read until the broker has what was read before, so that an upload holds up no heartbeat.
type paced struct {
	from  io.Reader
	flush func() error
}

func (p paced) Read(into []byte) (int, error) {
	if err := p.flush(); err != nil {
		return 0, err
	}
	return p.from.Read(into)
}

func (q *Queue) openBucket(ctx context.Context) (_ jetstream.ObjectStore, err error) {
	o := &q.objects
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.bucket != nil {
		return o.bucket, nil
	}
	if time.Since(o.failedAt) < restAfterFailure {
		return nil, errNoObjects
	}
	opening, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	o.bucket, err = q.js.ObjectStore(opening, q.bucket())
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		o.bucket, err = q.createBucket(opening)
	}
	if err == nil {
		// A publish that the account forbids gets no answer, and an upload would wait long for one.
		_, err = o.bucket.PutBytes(opening, "writable", nil)
	}
	if err != nil {
		o.bucket = nil
	}
	if err != nil && ctx.Err() == nil {
		o.failedAt = time.Now()
	}
	return o.bucket, err
}

// createBucket takes the largest size that the account allows.
func (q *Queue) createBucket(ctx context.Context) (bucket jetstream.ObjectStore, err error) {
	for _, megabytes := range []int64{256, 64, 16} {
		bucket, err = q.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: q.bucket(), TTL: objectLifetime, MaxBytes: megabytes << 20})
		if err == nil {
			break
		}
	}
	return bucket, err
}

// getObject downloads an object of that size, which NATS checks against its hash. It gives up when the connection is lost.
func (q *Queue) getObject(ctx context.Context, name string, size int) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, objectWait)
	defer cancel()
	reconnects := q.conn.Stats().Reconnects
	var content []byte
	done := make(chan error, 1)
	// Nothing but the deadline ends a read that has stalled, so this goroutine may outlive the call until then.
	go func() {
		var err error
		content, err = q.readObject(ctx, name, size)
		done <- err
	}()
	for ctx.Err() == nil && q.Connected() && q.conn.Stats().Reconnects == reconnects {
		select {
		case err := <-done:
			return content, err
		case <-time.After(retryPause):
		}
	}
	return nil, errors.New("the download was cut short")
}

func (q *Queue) readObject(ctx context.Context, name string, size int) ([]byte, error) {
	opening, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	bucket, err := q.js.ObjectStore(opening, q.bucket())
	if err != nil {
		return nil, err
	}
	result, err := bucket.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = result.Close() }()
	return io.ReadAll(io.LimitReader(result, int64(size)+1))
}
