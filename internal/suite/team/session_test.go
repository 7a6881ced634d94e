package team

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"probe/internal/base/environ"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/history"
	"probe/internal/suite/notice"
	"probe/internal/tool"
	"probe/jobs/teamstore"
	"probe/results"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A checkout has test files with one content, and the settings of a store.
type checkout struct {
	t        *testing.T
	call     *tool.Call
	snapshot *tree.Snapshot
	memory   Memory
}

func newCheckout(t *testing.T, settings config.Store, env environ.Env, files ...string) *checkout {
	root := t.TempDir()
	for _, file := range files {
		must(t, os.WriteFile(filepath.Join(root, file), []byte("<?php"), 0o600))
	}
	snapshot, err := tree.NewScanner(root).Scan(nil)
	must(t, err)
	p := project.Project{Root: root, Home: filepath.Join(root, ".probe")}
	c := &checkout{t: t, call: &tool.Call{Project: p, Env: env, Config: config.Config{Store: settings, MaxAge: time.Hour}}, snapshot: snapshot}
	t.Cleanup(c.memory.Forget)
	return c
}

// during gives the notices of one call.
func (c *checkout) during(use func(*Session)) string {
	var notices notice.List
	s, err := c.memory.Open(c.t.Context(), c.call, c.snapshot, &notices)
	must(c.t, err)
	defer s.Close()
	use(s)
	return notices.String()
}

// pass publishes passes on that PHP, from a machine whose clock is decades behind.
func (c *checkout) pass(php string, files ...string) {
	draft, millis := &record.Cache{}, map[string]float64{}
	for _, file := range files {
		draft.Add(file, record.Record{Green: true, At: 1, Inputs: draft.Facts(map[input.Key]string{input.PHP.Of("version"): php})})
		millis[file] = 70
	}
	notices := c.during(func(s *Session) {
		s.Expect(Outcome{
			Reports: []results.Report{{Millis: millis}}, Revealing: func() map[string]string { return nil },
			HashOf: func(file string) string { return input.Short(c.snapshot.Hash(file)) },
		})
		s.Publish(record.Update{Drafts: []*record.Cache{draft}}, nil, true)
	})
	if notices != "" {
		c.t.Fatal(notices)
	}
}

// reusable counts the files with a pass that holds on that PHP, after a download for the wanted ones.
func (c *checkout) reusable(php string, wanted ...string) (count int) {
	present := func(input.Key, string) string { return php }
	c.during(func(s *Session) {
		s.Download(wanted, 1, present)
		if shared := s.Fetch(&record.Cache{}); shared != nil {
			validator := shared.Against(record.Present{Value: present, Now: time.Now(), MaxAge: time.Hour})
			for _, file := range shared.Files() {
				if _, holds := validator.Holding(file); holds {
					count++
				}
			}
		}
	})
	return count
}

func writerAndReader(t *testing.T, files ...string) (writer, reader *checkout) {
	key, err := teamstore.NewKey()
	must(t, err)
	server, err := teamstore.Serve(teamstore.ServerOptions{Dir: t.TempDir(), Writers: []string{key.Public()}})
	must(t, err)
	t.Cleanup(server.Stop)
	settings := config.Store{URL: server.Address(), Writers: []string{key.Public()}, Timeout: time.Minute}
	return newCheckout(t, settings, environ.Env{KeyVariable + "=" + key.Secret()}, files...), newCheckout(t, settings, nil, files...)
}

func TestOnlyThePacksThatMaySpareAFileAreDownloaded(t *testing.T) {
	t.Parallel()
	var files []string
	for i := range filesPerPack + 10 {
		files = append(files, fmt.Sprintf("%03d.php", i))
	}
	writer, reader := writerAndReader(t, files...)
	writer.pass("8.4", files...)
	writer.pass("8.5", files...)
	copies := newCopies(reader.call.Project, nil)

	var past history.History
	reader.during(func(s *Session) { s.AddDurations(&past) })
	if count := reader.reusable("8.2", files...); count != 0 || len(copies.downloaded()) != 0 || past.Files[files[0]].Millis != 70 {
		t.Errorf("on another PHP, %d hold after %d downloads, and the history has %+v", count, len(copies.downloaded()), past.Files[files[0]])
	}
	if count := reader.reusable("8.4", files[filesPerPack]); count != 10 || len(copies.downloaded()) != 1 {
		t.Errorf("for one file, %d hold after %d downloads", count, len(copies.downloaded()))
	}

	for name := range copies.downloaded() {
		must(t, copies.save(name, []byte("damaged")))
	}
	reader.memory.shared.Store(nil)
	if damaged, mended := reader.reusable("8.4"), reader.reusable("8.4", files...); damaged != 0 || mended != len(files) {
		t.Errorf("%d hold from a damaged copy, and %d in the next call", damaged, mended)
	}
}

func TestASilentStoreCostsOneBudgetAndKeepsTheRed(t *testing.T) {
	t.Parallel()
	writer, reader := writerAndReader(t, "A.php")
	writer.pass("8.4", "A.php")
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()

	settings := writer.call.Config.Store
	writer.call.Config.Store.URL, writer.call.Config.Store.Timeout = "nats://reader:hunter2@"+silent.Addr().String(), 20*time.Millisecond
	draft := &record.Cache{}
	draft.Add("A.php", record.Record{})
	notices := writer.during(func(s *Session) {
		s.Fetch(&record.Cache{})
		s.Publish(record.Update{Drafts: []*record.Cache{draft}}, nil, true)
		if s.budget > 0 || s.reserve > 0 {
			t.Errorf("%s of the budget is left, and %s of the reserve", s.budget, s.reserve)
		}
	})
	if !strings.Contains(notices, "until a later call here tells it: it did not answer in time") || strings.Contains(notices, "hunter2") || reader.reusable("8.4", "A.php") != 1 {
		t.Fatalf("got %q", notices)
	}

	writer.call.Config.Store = settings
	writer.reusable("8.4")
	if reader.reusable("8.4", "A.php") != 0 {
		t.Error("the red was not sent later")
	}
}

func TestAWriterWhoseReadingTookAllItsTimeStillSendsARed(t *testing.T) {
	t.Parallel()
	writer, reader := writerAndReader(t, "A.php")
	writer.pass("8.4", "A.php")
	draft := &record.Cache{}
	draft.Add("A.php", record.Record{})
	writer.during(func(s *Session) {
		s.budget = 0
		s.Fetch(&record.Cache{})
		s.Publish(record.Update{Drafts: []*record.Cache{draft}}, nil, true)
	})
	if reader.reusable("8.4", "A.php") != 0 {
		t.Error("the red was not sent")
	}
}

func TestAReadersRedIsSentThoughTheFileWasRedBefore(t *testing.T) {
	t.Parallel()
	writer, reader := writerAndReader(t, "A.php")
	writer.pass("8.4", "A.php")
	red := &record.Cache{}
	red.Add("A.php", record.Record{})
	reader.during(func(s *Session) {
		s.Fetch(red)
		s.Expect(Outcome{Holding: func(shared *record.Cache) *record.Validator {
			return shared.Against(record.Present{Value: func(input.Key, string) string { return "8.4" }})
		}})
		s.Publish(record.Update{Drafts: []*record.Cache{red}}, nil, true)
	})
	if writer.reusable("8.4", "A.php") != 0 {
		t.Error("the red was not sent")
	}
}

func TestASummaryCannotUnpackBeyondItsLimit(t *testing.T) {
	t.Parallel()
	bomb, err := encode(summary{Version: summaryVersion, Began: time.Now().UnixMilli(), Pack: strings.Repeat("a", int(maxSummaryBytes))})
	must(t, err)
	news := teamstore.News{Now: time.Now(), Runs: []teamstore.Run{{Revision: 1, By: "ci", Summary: bomb}}}
	if x, unreadable := (index{}).with(news, Writers{"ci": "ci"}); len(x.Runs) != 0 || unreadable != 1 {
		t.Errorf("%d runs were taken, and %d refused", len(x.Runs), unreadable)
	}
}
