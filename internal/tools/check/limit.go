package check

import (
	"context"
	"time"

	"probe/internal/base/fault"
	"probe/internal/tool"
)

// Limit is a check's time limit.
type Limit struct {
	// Duration is 0 for no limit.
	time.Duration
	// Setting is the key that sets it.
	Setting string
}

// LimitOf prefers --timeout-ms to the setting of that name.
func LimitOf(flag *int, setting string, value time.Duration) (Limit, error) {
	duration, err := tool.Timeout(flag, value)
	return Limit{duration, setting}, err
}

// Bound returns a context whose cause, at the limit, is the error for the user.
func (l Limit) Bound(ctx context.Context, what string) (context.Context, context.CancelFunc) {
	if l.Duration == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, l.Duration, fault.New(Timeout, "%s timed out after %d ms and was ended. --timeout-ms or %s sets the limit.", what, l.Milliseconds(), l.Setting))
}
