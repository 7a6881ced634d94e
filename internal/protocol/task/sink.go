package task

// Sink takes a job's output.
type Sink interface {
	// Result sends one of the job's answers. An error means that nobody waits for the job any more.
	Result(value any) error
	// Progress sends news that decides nothing, and may be lost.
	Progress(value any)
}
