package teamstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"probe/jobs/internal/embedded"
)

const password = "a-readers-password"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newKey(t *testing.T) Key {
	t.Helper()
	key, err := NewKey()
	must(t, err)
	return key
}

func clientOf(t *testing.T, address string, key Key) *Client {
	client := NewClient(Options{URL: address, Password: password, Key: key, Project: "shop"})
	t.Cleanup(client.Close)
	return client
}

func served(t *testing.T, dir string, writer Key) *Server {
	t.Helper()
	s, err := Serve(ServerOptions{Dir: dir, Writers: []string{writer.Public()}, Password: password})
	must(t, err)
	t.Cleanup(s.Stop)
	return s
}

// configured starts a server from the text of a configuration file.
func configured(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "nats.conf")
	must(t, os.WriteFile(file, []byte(text), 0o600))
	options, err := server.ProcessConfigFile(file)
	must(t, err)
	options.Host, options.Port, options.StoreDir = "127.0.0.1", server.RANDOM_PORT, t.TempDir()
	s, err := embedded.Start(options)
	must(t, err)
	t.Cleanup(func() { embedded.Stop(s) })
	return s.Addr().String()
}

func manualsConfiguration(t *testing.T, writer Key) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/team.md")
	must(t, err)
	_, text, _ := strings.Cut(string(page), "```conf\n")
	text, _, _ = strings.Cut(text, "```")
	return strings.NewReplacer("WRITER_PUBLIC_KEY", writer.Public(), "READER_PASSWORD", password).Replace(text)
}

func publish(t *testing.T, writer *Client, summary string, pack []byte) {
	t.Helper()
	must(t, writer.Declare(t.Context()))
	must(t, writer.Publish(t.Context(), []Upload{{Summary: []byte(summary), Pack: pack}}))
}

func since(t *testing.T, client *Client, known Position) News {
	t.Helper()
	news, err := client.Since(t.Context(), known)
	must(t, err)
	return news
}

func TestReadersReadAndRevokeAndChangeNothingElse(t *testing.T) {
	t.Parallel()
	key := newKey(t)
	manual := manualsConfiguration(t, key)
	for name, address := range map[string]string{
		"serve":           served(t, t.TempDir(), key).Address(),
		"with a login":    "nats://" + ReaderName + ":" + password + "@" + served(t, t.TempDir(), key).Address(),
		"the manual's":    configured(t, manual),
		"a small account": configured(t, strings.Replace(manual, "1GB", "48MB", 1)),
	} {
		t.Run(name, func(t *testing.T) {
			ctx, writer, reader := t.Context(), clientOf(t, address, key), clientOf(t, address, Key{})
			if _, err := reader.Since(ctx, Position{}); !errors.Is(err, ErrEmpty) {
				t.Fatalf("before any writer: %v", err)
			}
			// Enough to need flow control.
			pack := make([]byte, 3<<20)
			_, _ = rand.Read(pack)
			publish(t, writer, "first", pack)
			first := since(t, reader, Position{})
			packs, err := reader.Packs(ctx, []string{PackName(pack)})
			if err != nil || len(first.Runs) != 1 || first.Runs[0].By != key.Public() || !bytes.Equal(packs[PackName(pack)], pack) {
				t.Fatalf("got %+v, %v", first, err)
			}

			stranger := clientOf(t, address, newKey(t))
			if err := stranger.Publish(ctx, []Upload{{Summary: []byte("forged"), Pack: []byte("forged")}}); !errors.Is(err, ErrDenied) {
				t.Errorf("a key that the server does not list published: %v", err)
			}
			must(t, errors.Join(writer.Revoke(ctx, []string{"tests/A Test.php"}), reader.Revoke(ctx, []string{"B"}), stranger.Revoke(ctx, []string{"C"})))
			for what, change := range map[string]func(context.Context) error{
				"wrote a run":      func(ctx context.Context) error { return reader.put(ctx, runsBucket, "shop.run.x", nil) },
				"deleted a bucket": func(ctx context.Context) error { return reader.js.DeleteKeyValue(ctx, redsBucket) },
				"purged the reds": func(ctx context.Context) error {
					_, err := reader.js.PublishMsg(ctx, &nats.Msg{Subject: "$KV." + redsBucket + ".x", Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupAll}}})
					return err
				},
			} {
				if reader.do(ctx, change) == nil {
					t.Errorf("a reader %s", what)
				}
			}
			must(t, reader.do(ctx, func(ctx context.Context) error {
				reds, err := reader.js.KeyValue(ctx, redsBucket)
				must(t, err)
				return reds.Delete(ctx, redKey("shop", "B"))
			}))

			next := since(t, reader, first.To)
			if len(next.Runs) != 0 || len(next.Reds) != 3 || !next.Reds["tests/A Test.php"].After(first.Now) {
				t.Errorf("want three reds and no run, got %+v", next)
			}
		})
	}
}

func TestAServerMayKeepReadersFromRevoking(t *testing.T) {
	t.Parallel()
	key := newKey(t)
	address := configured(t, strings.Replace(manualsConfiguration(t, key), `"$KV.probe_reds.>"`, "", 1))
	publish(t, clientOf(t, address, key), "run", []byte("pack"))
	reader := clientOf(t, address, Key{})
	if err := reader.Revoke(t.Context(), []string{"A"}); !errors.Is(err, ErrDenied) {
		t.Errorf("got %v", err)
	}
	if news := since(t, reader, Position{}); len(news.Runs) != 1 {
		t.Errorf("got %+v", news)
	}
}

func TestOnlyGenuineRunsAndPacksComeFromAnOpenServer(t *testing.T) {
	t.Parallel()
	key, ctx := newKey(t), t.Context()
	client := clientOf(t, configured(t, "max_payload: 1MB"), key)
	publish(t, client, "genuine", []byte("pack"))
	otherProjects, err := key.seal("blog", []byte("run"))
	must(t, err)
	stranger := newKey(t)
	stranger.public = key.Public()
	forged, err := stranger.seal("shop", []byte("run"))
	must(t, err)
	for _, entry := range [][]byte{otherProjects, forged, []byte("{"), nil} {
		must(t, client.put(ctx, runsBucket, "shop.run."+PackName(entry), entry))
	}
	if news := since(t, client, Position{}); len(news.Runs) != 1 || string(news.Runs[0].Summary) != "genuine" || news.Damaged != 4 {
		t.Errorf("got %+v", news)
	}

	objects, err := client.js.ObjectStore(ctx, packsBucket)
	must(t, err)
	_, err = objects.PutString(ctx, "shop/"+PackName([]byte("pack")), "other")
	must(t, err)
	if packs, err := client.Packs(ctx, []string{PackName([]byte("pack"))}); err == nil || len(packs) > 0 {
		t.Errorf("a replaced pack gave %q, %v", packs, err)
	}
	if _, err := key.signNonce(signed{Summary: []byte("run")}.covered("shop")); err == nil {
		t.Error("a server can have a run signed as its challenge")
	}

	must(t, client.js.DeleteKeyValue(ctx, redsBucket))
	must(t, client.Declare(ctx))
	if news := since(t, client, Position{}); len(news.Runs) != 0 {
		t.Errorf("a run outlasts the reds that may have revoked it: %+v", news)
	}
}

func TestAStoreSurvivesARestartAndALostOneIsReadAnew(t *testing.T) {
	t.Parallel()
	key, dir := newKey(t), t.TempDir()
	s := served(t, dir, key)
	writer := clientOf(t, s.Address(), key)
	publish(t, writer, "old", []byte("pack"))
	known := since(t, writer, Position{}).To
	s.Stop()

	reader := clientOf(t, served(t, dir, key).Address(), Key{})
	if news := since(t, reader, known); news.From != known || len(news.Runs) != 0 || len(since(t, reader, Position{}).Runs) != 1 {
		t.Errorf("after a restart: %+v", news)
	}
	writer = clientOf(t, served(t, t.TempDir(), key).Address(), key)
	publish(t, writer, "new", []byte("pack"))
	if news := since(t, writer, known); news.From != (Position{}) || len(news.Runs) != 1 {
		t.Errorf("in a new store: %+v", news)
	}
}

func TestASilentServerHoldsNoCallBeyondItsContext(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := clientOf(t, listener.Addr().String(), Key{}).Since(ctx, Position{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
