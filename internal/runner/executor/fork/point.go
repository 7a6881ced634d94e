package fork

// Point is a fork point: a process that has done work which many jobs need, and is parked so that each
// of them can be a fork of it. Recording and mutation fork from the test framework with the packages'
// classes loaded, and snippets from the booted app.
//
// A Point is a fork of the worker's warm parent, and never of another Point. It lasts only
// while the parent does, and while no script in the parent's cache has changed, other than its own inputs.
// The PHP side has one pipe for a parked process, so a job that names another point, or none, ends it.
type Point struct {
	// Key says which jobs may share the process.
	Key string
	// Start parks a new process, by running it on the launcher that it is given. It returns nil if there can be none.
	Start func(Launcher) (*Inputs, error)
	// StillValid reports whether the process that is parked under Key can serve this job.
	StillValid func() bool
	// AfterFork learns from a fork what it had to load itself, for the sake of later ones.
	AfterFork func(*Transcript)
}

// Inputs is what a parked process has used.
type Inputs struct {
	// Scripts are loaded already, so that a change to one is for StillValid or the job's record to notice.
	Scripts []string
}

// From returns a launcher whose processes are forks of the point, which it starts if it must.
// If there can be no such point, it returns l.
func (l Launcher) From(point Point) (Launcher, error) {
	from := l
	from.point = &point
	if l.Worker.IsParked(point.Key) && point.StillValid() {
		return from, nil
	}
	l.Worker.Unpark()
	inputs, err := point.Start(from)
	if err != nil || inputs == nil {
		l.Worker.Unpark()
		return l, err
	}
	l.Worker.SetParkedInputs(inputs.Scripts)
	return from, nil
}

// AfterFork shows the launcher's point, if it has one, the fork whose outcome the job has used.
// Forks that were thrown away must not count.
func (l Launcher) AfterFork(t *Transcript) {
	if l.point != nil {
		l.point.AfterFork(t)
	}
}
