package teamstore

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// PackName is the hash of a pack. A summary that has it extends its signature to the pack.
func PackName(pack []byte) string {
	sum := sha256.Sum256(pack)
	return hex.EncodeToString(sum[:])
}

// Upload is a run, or a part of a large one.
type Upload struct{ Summary, Pack []byte }

// Publish signs and stores runs. No reader sees a summary before its pack is there.
func (c *Client) Publish(ctx context.Context, uploads []Upload) error {
	project := c.options.Project
	return c.do(ctx, func(ctx context.Context) error {
		objects, err := c.js.ObjectStore(ctx, packsBucket)
		if err != nil {
			return err
		}
		return each(len(uploads), func(i int) error {
			upload := uploads[i]
			run, err := c.options.Key.seal(project, upload.Summary)
			if err != nil {
				return err
			}
			if _, err := objects.PutBytes(ctx, project+"/"+PackName(upload.Pack), upload.Pack); err != nil {
				return err
			}
			return c.put(ctx, runsBucket, project+".run."+PackName(run), run)
		})
	})
}

// Revoke stores a red for each of the test files. A writer whom the server does not know does so as a reader.
func (c *Client) Revoke(ctx context.Context, files []string) error {
	if !c.options.Key.IsZero() {
		if err := c.revokeIn(ctx, runsBucket, files); !errors.Is(err, ErrDenied) {
			return err
		}
	}
	return c.revokeIn(ctx, redsBucket, files)
}

func (c *Client) revokeIn(ctx context.Context, bucket string, files []string) error {
	return c.do(ctx, func(ctx context.Context) error {
		return each(len(files), func(i int) error { return c.put(ctx, bucket, redKey(c.options.Project, files[i]), nil) })
	})
}

func redKey(project, file string) string {
	return project + ".red." + base64.RawURLEncoding.EncodeToString([]byte(file))
}

// put is a bucket's Put, without the round trip that opens the bucket.
func (c *Client) put(ctx context.Context, bucket, key string, value []byte) error {
	_, err := c.js.Publish(ctx, "$KV."+bucket+"."+key, value, jetstream.WithRetryAttempts(0))
	return err
}
