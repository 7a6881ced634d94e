package input

import (
	"path"
	"slices"
	"strings"

	"probe/internal/base/environ"
	"probe/internal/project/tree"
)

// volatile variables differ between two calls from one shell, or are Probe's own settings.
const volatile = "_ PWD OLDPWD SHLVL PROBE_*"

// incidental variables describe the terminal, the machine, the CI job or another language's tools.
const incidental = `
	TERM TERM_* COLUMNS LINES TERMINFO* TERMINAL_* COLORTERM COLORFGBG NO_COLOR FORCE_COLOR CLICOLOR* LS_COLORS LSCOLORS TMUX* STY WINDOW* WT_* WSL* ITERM_* LC_TERMINAL*
	KITTY_* ALACRITTY_* WEZTERM_* GHOSTTY_* KONSOLE_* VTE_* GNOME_* VSCODE_* CURSOR_* JETBRAINS_* IDEA_* ZED_* CLAUDE* CODEX_* GEMINI_CLI* AI_AGENT
	SSH_* GPG_* DISPLAY WAYLAND_* XAUTHORITY XDG_* DBUS_* DESKTOP_* SESSION_MANAGER MOTD_* SUDO_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_* XPC_* __CF* SECURITYSESSIONID
	PATH MANPATH INFOPATH HOME USER USERNAME LOGNAME MAIL HOSTNAME SHELL SHELL_SESSION_* ZSH* BASH* PS1 PS2 PROMPT* STARSHIP_* DIRENV_* HIST* EDITOR VISUAL PAGER LESS* BROWSER
	TMPDIR TMP TEMP DEBIAN_FRONTEND MAKEFLAGS MAKELEVEL MFLAGS MAKE_TERM* GIT_* COMPOSER_* NVM_* NPM_* npm_* NODE_* YARN_* PNPM_* GOPATH GOROOT* JAVA_HOME* HOMEBREW_*
	CI CI_* CONTINUOUS_INTEGRATION GITHUB_* ACTIONS_* RUNNER_* ImageOS ImageVersion AGENT_* GITLAB_* FF_* CIRCLECI CIRCLE_* TRAVIS TRAVIS_* BUILDKITE BUILDKITE_* BITBUCKET_*
	JENKINS_* HUDSON_* BUILD_* JOB_* EXECUTOR_NUMBER WORKSPACE* BRANCH_NAME CHANGE_* STAGE_NAME RUN_*_URL TEAMCITY_* TF_BUILD SYSTEM_* DRONE DRONE_* SEMAPHORE SEMAPHORE_* CODEBUILD_* KUBERNETES_*`

// universal variables are read by PHP, an extension or a C library, so that no PHP source need name them.
const universal = `
	TZ TZDIR LANG LANGUAGE LC_* LOCPATH NLSPATH GCONV_PATH OUTPUT_CHARSET ICU_* LD_* DYLD_* MALLOC_* GLIBC_* POSIXLY_CORRECT
	PHP* ZEND_* USE_ZEND_* XDEBUG_* PCOV_* SPX_* DD_* NEW_RELIC_* BLACKFIRE_* OTEL_* GRPC_*
	PG* MYSQL_* MARIADB_* LIBMYSQL_* SQLITE_* ODBC* TDS* FREETDS* ORACLE_* NLS_* TNS_ADMIN ISC_* MONGOC_* LDAP* KRB5* SASL_* GNUPGHOME
	*_proxy *_PROXY SSL_* OPENSSL_* CURL_* NETRC RES_OPTIONS LOCALDOMAIN HOSTALIASES
	MAGIC MAGICK_* OMP_* VIPS_* GS_* GDFONTPATH FONTCONFIG_* XML_* SGML_*`

// Environment is a caller's variables, as inputs.
type Environment struct {
	values map[string]string
	// patterns is the built-in incidental ones, and then the project's.
	patterns []string
	// Counted names the variables that are not incidental.
	Counted []string
	// All is the value of AllVariables.
	All string
}

// HashVariables returns a hash of each variable that a test may depend on.
func HashVariables(env environ.Env) map[string]string {
	hashes, never := map[string]string{}, strings.Fields(volatile)
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); !matches(never, name) {
			hashes[name] = Short(tree.Sum(name, value))
		}
	}
	return hashes
}

// NewEnvironment sorts hashed variables. Patterns add to the incidental ones, and one that starts with ! takes names back.
func NewEnvironment(hashes map[string]string, patterns []string) Environment {
	e := Environment{values: hashes, patterns: append(strings.Fields(incidental), patterns...)}
	var all []string
	for name, value := range hashes {
		all = append(all, value)
		if !e.IsIncidental(name) {
			e.Counted = append(e.Counted, name)
		}
	}
	slices.Sort(e.Counted)
	slices.Sort(all)
	e.All = Short(tree.Sum(all...))
	return e
}

// IsIncidental reports whether the variable counts only for a test that is seen to read it.
func (e Environment) IsIncidental(name string) bool { return matches(e.patterns, name) }

// IsUniversal reports whether the variable counts for every test: PHP may read it, or the project's settings take it back.
func (e Environment) IsUniversal(name string) bool {
	if pattern := lastFitting(e.patterns, name); pattern != "" {
		return pattern[0] == '!'
	}
	return matches(strings.Fields(universal), name)
}

// matches lets the last pattern that fits decide.
func matches(patterns []string, name string) bool {
	pattern := lastFitting(patterns, name)
	return pattern != "" && pattern[0] != '!'
}

func lastFitting(patterns []string, name string) string {
	for _, pattern := range slices.Backward(patterns) {
		positive := strings.TrimPrefix(pattern, "!")
		if positive == "" || name == "" || (positive[0] != name[0] && !strings.ContainsRune(`*?[\`, rune(positive[0]))) {
			continue
		}
		if fits, _ := path.Match(positive, name); fits {
			return pattern
		}
	}
	return ""
}
