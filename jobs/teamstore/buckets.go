package teamstore

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	runsBucket  = "probe_runs"
	redsBucket  = "probe_reds"
	packsBucket = "probe_packs"

	// MaxAge is how long the store keeps anything.
	MaxAge = 7 * 24 * time.Hour
)

func keyValueStream(bucket string) string { return "KV_" + bucket }

// streams describes the buckets at their full size, in the order in which they are made.
//
// They are what NATS makes for a bucket, but for two things. No entry of a key-value bucket can be removed, not even
// by a header of another, since that would bring back a revoked pass. And the writers' buckets drop their oldest entries when
// they are full, so that a red outlasts what it revokes. The readers' bucket refuses new ones instead.
func streams() []jetstream.StreamConfig {
	keyValue := func(bucket string, bytes int64, valueBytes int32, discard jetstream.DiscardPolicy) jetstream.StreamConfig {
		return jetstream.StreamConfig{
			Name: keyValueStream(bucket), Subjects: []string{"$KV." + bucket + ".>"}, MaxBytes: bytes, MaxMsgSize: valueBytes, MaxAge: MaxAge,
			MaxMsgsPerSubject: 1, Discard: discard, DenyDelete: true, DenyPurge: true, AllowDirect: true,
		}
	}
	return []jetstream.StreamConfig{
		keyValue(redsBucket, 4<<20, 256, jetstream.DiscardNew),
		keyValue(runsBucket, 32<<20, 1<<20, jetstream.DiscardOld),
		{
			Name: "OBJ_" + packsBucket, Subjects: []string{"$O." + packsBucket + ".C.>", "$O." + packsBucket + ".M.>"},
			MaxBytes: 512 << 20, MaxAge: MaxAge, AllowRollup: true, AllowDirect: true,
		},
	}
}

// Declare makes the buckets that are missing, which only a writer may. One that the account has no room for is made smaller.
func (c *Client) Declare(ctx context.Context) error {
	return c.do(ctx, func(ctx context.Context) error {
		for _, config := range streams() {
			if err := c.declare(ctx, config); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Client) declare(ctx context.Context, config jetstream.StreamConfig) error {
	_, err := c.js.Stream(ctx, config.Name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	for ; config.MaxBytes >= 1<<20; config.MaxBytes /= 4 {
		_, err = c.js.CreateStream(ctx, config)
		if err == nil || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return nil
		}
		if _, isRefusal := errors.AsType[*jetstream.APIError](err); !isRefusal {
			break
		}
	}
	return err
}

// ReaderSubjects lists all that a reader must be allowed to publish to. It subscribes only to _INBOX.>.
func ReaderSubjects() []string {
	subjects := []string{"$KV." + redsBucket + ".>", "$JS.API.DIRECT.GET.OBJ_" + packsBucket + ".>"}
	for _, config := range streams() {
		subjects = append(subjects, "$JS.API.STREAM.INFO."+config.Name, "$JS.API.CONSUMER.CREATE."+config.Name+".>",
			"$JS.API.CONSUMER.DELETE."+config.Name+".*", "$JS.FC."+config.Name+".>")
	}
	return subjects
}
