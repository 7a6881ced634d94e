package workspace

import (
	"bytes"
	"regexp"
	"time"

	"probe/internal/project"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/internal/tool"
)

// Settings say how one call starts the project's tests.
type Settings struct {
	Toolchain     project.Toolchain
	Configuration project.FrameworkConfig
	Caller        task.Caller
	// Runners is how many local ones the call uses.
	Runners int

	Mode     string
	Timeout  time.Duration
	Prepared []string
	Filters  task.Filters
	// Profile times the app's boots, Debug runs on the caller's console, and Measure collects coverage.
	Profile, Debug, Measure bool
	// Opcache means that the project allows it. Whether a job gets it is decided by Setup.
	Opcache bool
	// Resident means that the runners outlive the call, and Remote that some may be on other machines.
	Resident, Remote bool
	// Unsent has the project's PHP files that remote runners do not get.
	Unsent []string
	// Carry means that the call starts from what an earlier one left in the cache's warm part, and leaves that for the next.
	Carry bool
	// CallID is unique to the call.
	CallID string
	// Report is the call's JUnit file, if that is in the project.
	Report string

	outsiders []string
}

// WithToolchain finds the caller's PHP, the test framework and its configuration. That is the project's default unless one is given.
func (s Settings) WithToolchain(call *tool.Call, configuration string) (_ Settings, err error) {
	s.Caller.Env, s.Caller.Umask, s.Caller.OpenFiles = fleet.WithoutSecrets(call.Env), call.Umask, call.OpenFiles
	s.Caller.OtherLimits = call.OtherLimits
	s.Caller.PHP, err = call.Project.PHP(call.Config, call.Env, call.Cwd)
	if err != nil && s.Runners > 0 {
		return Settings{}, err
	}
	s.Toolchain, err = call.Project.Toolchain(call.Config, call.Env)
	if err != nil {
		return Settings{}, err
	}
	given := "."
	if configuration != "" {
		given, err = call.Project.Relative(configuration, call.Cwd)
		if err != nil {
			return Settings{}, err
		}
	}
	s.Configuration, err = call.Project.FrameworkConfig(given)
	return s, err
}

var bootstrapAttribute = regexp.MustCompile(`\sbootstrap\s*=\s*["']([^"']+)`)

// HasOwnBootstrap reports whether each fork runs a script of the project's, and not only Composer's autoloader.
func (s Settings) HasOwnBootstrap() bool {
	script := bootstrapAttribute.FindSubmatch(s.Configuration.Text)
	return script != nil && !bytes.HasSuffix(script[1], []byte(s.Toolchain.Vendor+"/autoload.php"))
}
