package cli

import (
	"context"
	"reflect"

	"probe/internal/tool"
)

// frameworkArguments returns the field that takes the arguments after `--`, or nil.
func frameworkArguments(input any) *[]string {
	for field, value := range reflect.ValueOf(input).Elem().Fields() {
		if field.Tag.Get("dashed") != "" {
			return value.Addr().Interface().(*[]string)
		}
	}
	return nil
}

// complete has the input read what only the caller can, such as its stdin. After an error the input must not be used.
func complete(ctx context.Context, input any, stdin tool.Stdin) error {
	reads, ok := input.(interface{ Complete(stdin tool.Stdin) error })
	if !ok {
		return nil
	}
	// Nothing interrupts such a read, so it is left to end with the process, or with its connection.
	done := make(chan error, 1)
	go func() { done <- reads.Complete(stdin) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
