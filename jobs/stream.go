package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamPrefix = "PROBE_"
	// jobLifetime is how long a stream keeps a job that nobody takes.
	jobLifetime = time.Hour
	// maxBytesRequired is the broker's answer when the account wants each stream to say how large it may grow.
	maxBytesRequired jetstream.ErrorCode = 10113
)

// ErrNoStream means that the broker is up, and will not make the project's stream.
var ErrNoStream = errors.New("the broker will not make a stream")

// Declare creates the project's stream if it is missing. A run does that by itself; this finds out early whether it can.
//
// It also removes the streams that killed coordinators left: the old ones, or any that is idle if there is no room otherwise.
func (q *Queue) Declare(ctx context.Context) error {
	if _, err := q.js.Stream(ctx, q.stream()); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	q.removeIdleStreams(ctx, jobLifetime)
	err := q.createStream(ctx)
	if errors.Is(err, ErrNoStream) {
		q.removeIdleStreams(ctx, 0)
		err = q.createStream(ctx)
	}
	return err
}

// Retire removes the project's stream and object store unless a run is using them, since CI gives each pipeline a project of its own.
func (q *Queue) Retire() {
	ctx, cancel := context.WithTimeout(context.Background(), replyWait)
	defer cancel()
	stream, err := q.js.Stream(ctx, q.stream())
	if err == nil && stream.CachedInfo().State.Consumers > 0 {
		return
	}
	if err == nil {
		_ = q.js.DeleteStream(ctx, q.stream())
	}
	_ = q.js.DeleteObjectStore(ctx, q.bucket())
}

// removeIdleStreams removes Probe's streams and object stores of that age that no run is using. A coordinator that
// still wants one makes it again.
func (q *Queue) removeIdleStreams(ctx context.Context, age time.Duration) {
	var idle []string
	for info := range q.js.ListStreams(ctx, jetstream.WithStreamListSubject("probe.*.job.*.*")).Info() {
		project, isNamedSo := strings.CutPrefix(info.Config.Name, streamPrefix)
		isProbes := isNamedSo && len(info.Config.Subjects) == 1 && info.Config.Subjects[0] == "probe."+project+".job.*.*"
		if isProbes && project != q.project && info.State.Consumers == 0 && info.TimeStamp.Sub(info.Created) >= age {
			idle = append(idle, info.Config.Name)
		}
	}
	for info := range q.js.ListStreams(ctx, jetstream.WithStreamListSubject("$O.*.M.>")).Info() {
		// Jobs need their stream, and files do not need an object store. So one that is in use gives way too.
		isOld := info.TimeStamp.Sub(info.Created) >= age && (info.State.Msgs == 0 || age == 0)
		if strings.HasPrefix(info.Config.Name, objectStreamPrefix+bucketPrefix) && isOld {
			idle = append(idle, info.Config.Name)
		}
	}
	for _, name := range idle {
		_ = q.js.DeleteStream(ctx, name)
	}
}

// createStream takes the first kind of stream that the account allows.
func (q *Queue) createStream(ctx context.Context) error {
	replicas := []int{1}
	if q.conn.ConnectedClusterName() != "" {
		replicas = []int{3, 1}
	}
	var first error
	for _, count := range replicas {
		// An account may be allowed only one kind of storage.
		for _, storage := range []jetstream.StorageType{jetstream.MemoryStorage, jetstream.FileStorage} {
			err := q.createSized(ctx, jetstream.StreamConfig{
				Name: q.stream(), Subjects: []string{q.jobSubject("*", "*")}, Retention: jetstream.WorkQueuePolicy,
				Storage: storage, Replicas: count, MaxAge: jobLifetime,
			})
			if err == nil || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
				return nil
			}
			first = cmp.Or(first, err)
		}
	}
	if refusal, ok := errors.AsType[*jetstream.APIError](first); ok {
		return fmt.Errorf("%w: %s", ErrNoStream, refusal.Description)
	}
	return first
}

// createSized gives the stream a size only where it must, since the broker reserves that much of the account's space.
func (q *Queue) createSized(ctx context.Context, config jetstream.StreamConfig) error {
	_, err := q.js.CreateStream(ctx, config)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); !ok || refusal.ErrorCode != maxBytesRequired {
		return err
	}
	// A full stream refuses a job, which is then queued again.
	config.Discard = jetstream.DiscardNew
	for _, megabytes := range []int64{64, 8, 1} {
		config.MaxBytes = megabytes << 20
		_, err = q.js.CreateStream(ctx, config)
		if err == nil || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			break
		}
	}
	return err
}
