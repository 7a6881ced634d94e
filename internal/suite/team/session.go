// Package team shares records through a team's store.
//
// A checkout keeps a copy of the store's index, which lists the trusted runs and the reds, and brings it up to date
// once in a call. A run's records are in its pack, which is downloaded only if it may spare a test file.
// The copies stay apart from the checkout's own records, so that a red, or a change to the list of writers, reaches them.
//
// A pass counts if its call began after the file's latest red, by the server's clock.
// Nothing that the store does fails a call: all waiting comes out of one budget, and trouble becomes a notice.
package team

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"probe/internal/project/config"
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/suite/notice"
	"probe/internal/tool"
	"probe/jobs/teamstore"
)

// restAfterSilence is how long a daemon leaves alone a store that did not answer in time.
const restAfterSilence = 30 * time.Second

var errSilent = errors.New("it did not answer in time")

// Memory is what one project's calls keep for the next. The zero value is ready, and safe for concurrent use.
type Memory struct {
	// idle is a connection that no call is using.
	idle    atomic.Pointer[teamstore.Client]
	silence atomic.Pointer[silence]
	index   tree.Cache[*index]
	shared  atomic.Pointer[shared]
}

// silence is when the store at an address last failed to answer.
type silence struct {
	url string
	at  time.Time
}

// Forget closes the kept connection, and lets the next call try a silent store again.
func (m *Memory) Forget() {
	m.silence.Store(nil)
	if client := m.idle.Swap(nil); client != nil {
		client.Close()
	}
}

// Session is one call's use of the store. It implements record.Source. Without a store, it does nothing. It is for one goroutine.
type Session struct {
	ctx     context.Context
	call    *tool.Call
	notices *notice.List
	memory  *Memory
	// snapshot is nil in a call that only publishes.
	snapshot *tree.Snapshot
	began    time.Time

	// client is nil without a store.
	client  *teamstore.Client
	address string
	writers Writers
	copies  copies
	// budget is how much longer the call may wait for the store. A writer holds back the reserve until its tests have run:
	// a slow download must not cost it a red, since a CI job has no later call to send that.
	budget, reserve time.Duration

	// index is nil until it is needed. clock is zero unless the store has answered.
	index *index
	clock clock
	// trouble is the first failure, and isNew means that this call made the buckets.
	trouble error
	isNew   bool
	// own has the checkout's records, and shared the copies as they were last given out.
	own     *record.Cache
	shared  *shared
	outcome Outcome
	// requested has the packs that the call has asked for.
	requested map[string]bool
}

// clock is the server's time at a moment on this machine.
type clock struct{ server, local time.Time }

// at gives the server's time of another moment, in Unix milliseconds.
func (c clock) at(local time.Time) int64 { return c.server.Add(local.Sub(c.local)).UnixMilli() }

// Open begins a session. Its error is a mistake in the settings. The session must be closed.
func (m *Memory) Open(ctx context.Context, call *tool.Call, snapshot *tree.Snapshot, notices *notice.List) (*Session, error) {
	settings := call.Config.Store
	s := &Session{ctx: ctx, call: call, notices: notices, memory: m, snapshot: snapshot, began: time.Now(), budget: settings.Timeout}
	s.own, s.requested = &record.Cache{}, map[string]bool{}
	if settings.URL == "" {
		return s, nil
	}
	options, address, err := optionsOf(call.Project, settings, call.Env, call.Cwd)
	if err != nil {
		return nil, err
	}
	s.writers, err = WritersOf(settings)
	if err != nil {
		return nil, err
	}
	if !options.Key.IsZero() && s.writers[options.Key.Public()] == "" {
		notices.Add(fmt.Sprintf("The team's store is only read, since store.writers in %s lacks %s, the public half of %s.", config.File, options.Key.Public(), KeyVariable))
		options.Key = teamstore.Key{}
	}
	s.address, s.copies = address, newCopies(call.Project, notices.Add)
	s.client = m.idle.Swap(nil)
	if s.client != nil && s.client.Options() != options {
		s.client.Close()
		s.client = nil
	}
	if s.client == nil {
		s.client = teamstore.NewClient(options)
	}
	if s.IsWriter() {
		s.reserve = s.budget / 4
		s.budget -= s.reserve
	}
	return s, nil
}

// Close keeps the connection for the next call.
func (s *Session) Close() {
	if s.IsOn() && !s.memory.idle.CompareAndSwap(nil, s.client) {
		s.client.Close()
	}
}

// IsOn reports whether there is a store.
func (s *Session) IsOn() bool { return s.client != nil }

// IsWriter reports whether the call has a trusted key.
func (s *Session) IsWriter() bool { return s.IsOn() && !s.client.Options().Key.IsZero() }

// ask has one exchange with the store, within what is left of the budget.
func (s *Session) ask(exchange func(context.Context) error) error {
	url := s.client.Options().URL
	// A writer always tries, since others wait for what it has.
	last := s.memory.silence.Load()
	if s.budget <= 0 || (last != nil && last.url == url && time.Since(last.at) < restAfterSilence && !s.IsWriter()) {
		return errSilent
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.budget)
	defer cancel()
	began := time.Now()
	err := exchange(ctx)
	s.budget -= time.Since(began)
	if err == nil || s.budget > 0 {
		return err
	}
	if s.clock.server.IsZero() {
		s.memory.silence.Store(&silence{url, time.Now()})
	}
	return errSilent
}

// report gives the notice for a failure. what completes "The team's store at ADDRESS …".
func (s *Session) report(what string, err error) {
	if s.trouble == nil {
		s.trouble = err
	}
	reason := strings.TrimPrefix(err.Error(), "nats: ")
	if strings.Contains(strings.ToLower(reason), "authorization") {
		reason = "it refused the password or key; check " + PasswordVariable
	}
	if s.IsWriter() && errors.Is(err, teamstore.ErrDenied) {
		reason += "; list the key's public half among the server's writers too"
	}
	s.notices.Add(fmt.Sprintf("The team's store at %s %s: %s.", s.address, what, reason))
}
