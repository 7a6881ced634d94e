package team

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"probe/internal/project/tree"
	"probe/jobs/teamstore"
)

// current returns the index, which it brings up to date the first time. If the store is out of reach, the copy serves.
func (s *Session) current() *index {
	if s.index == nil {
		s.sync(nil)
		// What the call goes on to run is later than the reds that it has just sent.
		s.began = time.Now().Add(time.Millisecond)
	}
	return s.index
}

// sync sends these reds and any earlier ones that are unsent, and then reads what is new.
func (s *Session) sync(reds []string) {
	if s.index == nil {
		s.index = s.readCopy()
	}
	if len(reds) > 0 {
		s.update(func(x *index) { x.Unsent = slices.Compact(slices.Sorted(slices.Values(slices.Concat(x.Unsent, reds)))) })
	}
	// The reds go first, since reading may take all the time that is left.
	sendErr := s.sendReds()
	err := s.readNews()
	if errors.Is(err, teamstore.ErrEmpty) && s.IsWriter() {
		if err := s.ask(s.client.Declare); err != nil {
			s.report("cannot be set up", err)
			return
		}
		s.isNew, sendErr = true, s.sendReds()
		err = s.readNews()
	}
	if errors.Is(err, teamstore.ErrEmpty) {
		// The store has lost what the copies came from, and so any red that revoked them.
		if len(s.index.Runs) > 0 {
			s.update(func(x *index) { x.Position, x.Runs = teamstore.Position{}, nil })
		}
		return
	}
	if err != nil {
		s.report("cannot be used", err)
	}
	switch {
	case errors.Is(sendErr, teamstore.ErrDenied):
		s.report("was not told of the failures, so others may still reuse those passes", sendErr)
	case sendErr != nil:
		s.report("was not told of the failures, so others may reuse those passes until a later call here tells it", sendErr)
	}
}

func (s *Session) scope() string {
	return string(tree.Sum(append(slices.Sorted(maps.Keys(s.writers)), s.client.Options().Project)...))
}

func (s *Session) readCopy() *index {
	stored, err := s.memory.index.Load(s.copies.index.Path, func() (*index, error) {
		x, err := s.copies.index.Read()
		return &x, err
	})
	s.notices.AddError(err)
	return stored.forScope(s.scope())
}

// update changes the index in memory, and on disk, where another call may have changed it too.
func (s *Session) update(change func(*index)) {
	changed := *s.index
	change(&changed)
	s.index = &changed
	s.notices.AddError(s.copies.index.Update(func(x *index) {
		*x = *x.forScope(s.scope())
		change(x)
	}))
}

func (s *Session) readNews() error {
	var news teamstore.News
	err := s.ask(func(ctx context.Context) (err error) {
		news, err = s.client.Since(ctx, s.index.Position)
		return err
	})
	if err != nil {
		return err
	}
	s.clock = clock{server: news.Now, local: news.Asked}
	if s.index.isCurrent(news) {
		return nil
	}
	next, unreadable := s.index.with(news, s.writers)
	s.update(func(x *index) {
		unsent := x.Unsent
		*x = *next
		x.Unsent = unsent
	})
	s.copies.prune(next)
	if damaged := news.Damaged + unreadable; damaged > 0 {
		s.notices.Add(fmt.Sprintf("The team's store at %s has damaged entries (%d), which are passed over.", s.address, damaged))
	}
	return nil
}

// sendReds keeps the reds for a later call, unless the store took them or never will.
func (s *Session) sendReds() error {
	reds := s.index.Unsent
	if len(reds) == 0 {
		return nil
	}
	err := s.ask(func(ctx context.Context) error { return s.client.Revoke(ctx, reds) })
	if err == nil || errors.Is(err, teamstore.ErrDenied) {
		s.update(func(x *index) {
			x.Unsent = slices.DeleteFunc(slices.Clone(x.Unsent), func(file string) bool { return slices.Contains(reds, file) })
		})
	}
	return err
}
