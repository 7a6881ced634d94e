package event

// PathUse says what a process did with one path. An observation has thousands, so each is a short string: a
// PathKind, a Level outside the boot, a Level inside it, and the file's hash if the process went on to change it.
type PathUse string

// PathKind is what was found at a path.
type PathKind byte

// The kinds of path.
const (
	File    PathKind = 'f'
	Folder  PathKind = 'd'
	Absent  PathKind = 'a'
	Special PathKind = 's'
)

// Level is how much of a path was used. Each includes those before it.
type Level byte

// The levels of use.
const (
	Unused Level = '0' + iota
	Found
	Included
	Read
)

// Complete is false for an entry that lacks its levels, which vouches for nothing. The level and hash methods need it to be true.
func (u PathUse) Complete() bool { return len(u) >= len("f00") }

// Kind is what was found at the path.
func (u PathUse) Kind() PathKind { return PathKind(u[0]) }

// Direct is the level of use by anything but the boot's config, routes and listeners.
func (u PathUse) Direct() Level { return Level(u[1]) }

// InBoot is the level of use by the boot's config, routes and listeners.
func (u PathUse) InBoot() Level { return Level(u[2]) }

// Hash is empty unless the process changed the file after it had used it.
func (u PathUse) Hash() string { return string(u[3:]) }
