package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

// A lab makes plain runs, each in a copy that no other is using.
type lab struct {
	idle chan workCopy // each is installed when first needed
	// spent is the time of all runs so far.
	spent atomic.Int64
}

func newLab(a *app, scratch string, jobs int) *lab {
	l := &lab{idle: make(chan workCopy, jobs)}
	for i := range jobs {
		l.idle <- workCopy{a, filepath.Join(scratch, fmt.Sprint("plain-", i))}
	}
	return l
}

func (l *lab) run(ctx context.Context, job plainJob) (plainRun, error) {
	c := <-l.idle
	defer func() { l.idle <- c }()
	if _, err := os.Stat(c.root); err != nil {
		if err := c.install(ctx); err != nil {
			return plainRun{}, err
		}
	}
	result, err := c.run(ctx, job)
	l.spent.Add(int64(result.Took))
	return result, err
}

func (l *lab) timeSpent() time.Duration { return time.Duration(l.spent.Load()) }

// checkDatabase refuses an app whose tests use a database outside their copy, where a faulty migration would stay.
func (l *lab) checkDatabase(ctx context.Context) error {
	const file = "tests/AuditDatabaseTest.php"
	result, err := l.run(ctx, plainJob{fault: fault{write: files{file: fill("database", "")}}, files: []string{file}})
	if err == nil && !result.Green {
		return errors.New(`the audit takes only an app whose Tests\TestCase boots on SQLite, in memory or in the app's own folder`)
	}
	return err
}
