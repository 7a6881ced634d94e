package command

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"probe/internal/base/environ"
	"probe/internal/base/subprocess"
	"probe/internal/project/tree"
)

// maxRunTime bounds a command that should answer at once.
const maxRunTime = 10 * time.Second

var (
	// questions are the programs that change nothing, whatever their arguments, and read no input.
	questions = []string{"which", "type", "uname", "whoami", "id", "nproc", "getconf", "pwd", "echo", "true", "cd", "exit"}
	// filters change nothing either. They count only after a pipe, since a test's own input cannot be given again.
	filters = []string{"head", "tail", "cut", "tr", "wc", "grep"}
	// readers change nothing, but what they print need not be the same twice, or may come from their input.
	readers = []string{"cat", "ls", "stat", "test", "[", "readlink", "realpath", "basename", "dirname", "printf", "printenv", "sleep", "md5sum", "sha1sum", "sha256sum"}
	// versioned are the programs whose -v or -version, like any program's --version, only prints it.
	versioned = []string{"php", "node", "npm", "yarn", "ruby", "java", "ffmpeg", "ffprobe", "convert", "magick", "pdftotext"}
	// systemFolders hold the programs of those names. One elsewhere could be anything.
	systemFolders = []string{".", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"}

	gitQuestion = regexp.MustCompile(`^(--version|version|(describe|rev-parse|rev-list|log|show|show-ref)( .*)?|branch --show-current|tag( (-l|--list|--points-at|--contains)\b.*)?|symbolic-ref( --short| -q| --quiet)* HEAD|config --get \S+)$`)
	// gitBeyond finds options that write a file, read input or start another program. Git takes any clear abbreviation.
	gitBeyond = regexp.MustCompile(`^--(ou|std|ext|textc|show-sig|parseopt)|%G`)
)

// ReadsOnly reports whether the line changes nothing, and gives the same output whenever all that it reads is the same.
func (l Line) ReadsOnly() bool {
	return !l.opaque && !l.writes && !slices.ContainsFunc(l.programs, func(p program) bool { return !p.readsOnly() })
}

// ChangesNothing reports whether the line is safe to run when nobody has asked for it. Its output may differ each time.
func (l Line) ChangesNothing() bool {
	return !l.opaque && !l.writes && !slices.ContainsFunc(l.programs, func(p program) bool { return !p.changesNothing() })
}

func (p program) changesNothing() bool {
	if p.readsOnly() {
		return true
	}
	name, arguments := path.Base(p.words[0]), strings.Join(p.words[1:], " ")
	switch {
	case p.computed, !p.isInstalled():
		return false
	case arguments == "--version":
		return true
	case arguments == "-v", arguments == "-version":
		return slices.Contains(versioned, name) || slices.Contains(readers, name)
	case name == "date":
		return len(p.words) == 1 || (len(p.words) == 2 && strings.HasPrefix(arguments, "+"))
	}
	return slices.Contains(readers, name) || slices.Contains(filters, name)
}

// isInstalled reports whether the program is one of the system's, and not a script that has such a name.
func (p program) isInstalled() bool {
	folder := path.Dir(p.words[0])
	return slices.Contains(systemFolders, folder) && (folder != "." || path.Base(p.words[0]) == p.words[0])
}

func (p program) readsOnly() bool {
	name, arguments := path.Base(p.words[0]), p.words[1:]
	switch {
	case p.computed, !p.isInstalled():
		return false
	case name == "git":
		if len(arguments) > 0 && arguments[0] == "--no-pager" {
			arguments = arguments[1:]
		}
		if len(arguments) > 2 && (arguments[0] == "-C" || arguments[0] == "--git-dir") {
			arguments = arguments[2:]
		}
		return gitQuestion.MatchString(strings.Join(arguments, " ")) && !slices.ContainsFunc(arguments, gitBeyond.MatchString)
	case name == "command":
		return len(arguments) > 0 && arguments[0] == "-v"
	case name == "hostname":
		return len(arguments) == 0
	}
	return slices.Contains(questions, name) || (p.piped && slices.Contains(filters, name))
}

// AsksGit reports whether the line's output follows the repository's history.
func (l Line) AsksGit() bool {
	return slices.ContainsFunc(l.programs, func(p program) bool { return path.Base(p.words[0]) == "git" })
}

// Output runs a read-only line, and returns a hash of what it printed and of its exit code.
// It is empty for any other line, and for one that could not be run to its end.
func (l Line) Output(ctx context.Context, dir string, env environ.Env) string {
	if !l.ReadsOnly() {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, maxRunTime)
	defer cancel()
	stdout, stderr := xxh3.New(), xxh3.New()
	code, err := subprocess.Command{Path: "/bin/sh", Args: []string{"-c", l.text}, Dir: dir, Env: env.With("GIT_OPTIONAL_LOCKS=0"), Stdout: stdout, Stderr: stderr}.Run(ctx)
	if err != nil {
		return ""
	}
	return string(tree.Sum(fmt.Sprint(stdout.Sum64(), stderr.Sum64(), code)))
}

// HistoryFiles lists the files and folders of which one is written when a commit, branch or tag is made or checked out.
func HistoryFiles(ctx context.Context, dir string, env environ.Env) []string {
	arguments := []string{"rev-parse"}
	for _, name := range []string{"HEAD", "logs/HEAD", "packed-refs", "refs/heads", "refs/tags", "reftable"} {
		arguments = append(arguments, "--git-path", name)
	}
	var output strings.Builder
	code, err := subprocess.Command{Path: env.LookPath("git", dir), Args: arguments, Dir: dir, Env: env, Stdout: &output}.Run(ctx)
	if err != nil || code != 0 {
		return nil
	}
	files := strings.Split(strings.TrimSpace(output.String()), "\n")
	for i, file := range files {
		if !filepath.IsAbs(file) {
			files[i] = filepath.Join(dir, file)
		}
	}
	return files
}
