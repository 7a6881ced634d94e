package worker

import "probe/internal/base/environ"

// withForkGuards adds the variables that keep a forked PHP from crashing on a system. On macOS,
// libpq, curl and gettext call system frameworks that abort in a child which has not called exec.
// A variable that the caller has set stays as it is.
func withForkGuards(env environ.Env, system string) environ.Env {
	if system != "darwin" {
		return env
	}
	if env.Get("OBJC_DISABLE_INITIALIZE_FORK_SAFETY") == "" {
		env = env.With("OBJC_DISABLE_INITIALIZE_FORK_SAFETY=YES")
	}
	// libpq would ask Kerberos for credentials at each connection.
	if env.Get("PGGSSENCMODE") == "" {
		env = env.With("PGGSSENCMODE=disable")
	}
	// Without a locale, gettext asks Core Foundation for the user's.
	if env.Get("LC_ALL")+env.Get("LC_MESSAGES")+env.Get("LANG") == "" {
		env = env.With("LANG=C")
	}
	return env
}
