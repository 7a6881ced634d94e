package program

import (
	"context"
	"time"

	"probe/internal/base/fault"
)

// Limit is a time limit, with the setting that the user can raise it by.
type Limit struct {
	// Duration is 0 for no limit.
	time.Duration
	// Setting is the key that sets it.
	Setting string
}

// Bound returns a context whose cause, at the limit, is the error for the user.
func (l Limit) Bound(ctx context.Context, what string) (context.Context, context.CancelFunc) {
	if l.Duration == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, l.Duration, fault.New(fault.Timeout, "%s timed out after %d ms and was ended. --timeout-ms or %s sets the limit.", what, l.Milliseconds(), l.Setting))
}
