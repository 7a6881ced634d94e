package team

import (
	"cmp"
	"net/url"
	"strings"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/protocol/fleet"
	"probe/jobs/teamstore"
)

// The variables that are no settings, since they hold secrets or name files of one machine.
const (
	KeyVariable      = "PROBE_STORE_KEY"
	PasswordVariable = "PROBE_STORE_PASSWORD"

	credentialsVariable = "PROBE_STORE_CREDS"
	authorityVariable   = "PROBE_STORE_CA"
)

// shownKeyLength is how much of its public key names a writer that has no other name.
const shownKeyLength = 8

// Writers has the name of each trusted writer, by its public key.
type Writers map[string]string

// WritersOf reads store.writers, in which each entry is a public key, or NAME=KEY.
func WritersOf(settings config.Store) (Writers, error) {
	writers := Writers{}
	for i, entry := range settings.Writers {
		name, key, isNamed := strings.Cut(entry, "=")
		if !isNamed {
			name, key = "", entry
		}
		key = strings.TrimSpace(key)
		// The entry is not quoted, since it may be the secret half.
		if !teamstore.IsPublicKey(key) {
			return nil, fault.New(fault.Config, "Entry %d of store.writers is no public key. Give one that `probe store_key` printed: it starts with U.", i+1)
		}
		writers[key] = cmp.Or(strings.TrimSpace(name), key[:shownKeyLength])
	}
	return writers, nil
}

// optionsOf says how the caller reaches the store. shown is its address without any password.
func optionsOf(p project.Project, settings config.Store, env environ.Env, cwd string) (options teamstore.Options, shown string, err error) {
	var hosts []string
	for address := range strings.SplitSeq(settings.URL, ",") {
		address = strings.TrimSpace(address)
		if !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		server, err := url.Parse(address)
		if err != nil || server.Hostname() == "" || !strings.Contains(" nats tls ws wss ", " "+server.Scheme+" ") {
			return options, "", fault.New(fault.Config, "The team's store has an address that cannot be read. Set store.url, or PROBE_STORE, to a URL such as nats://HOST:4223.")
		}
		hosts = append(hosts, server.Host)
	}
	file := func(variable string) string {
		if env.Get(variable) == "" {
			return ""
		}
		return project.Absolute(env.Get(variable), cwd)
	}
	options = teamstore.Options{
		URL: settings.URL, Password: strings.TrimSpace(env.Get(PasswordVariable)), Project: fleet.Name(p, settings.Name),
		Credentials: file(credentialsVariable), Authority: file(authorityVariable),
	}
	if secret := strings.TrimSpace(env.Get(KeyVariable)); secret != "" {
		options.Key, err = teamstore.ParseKey(secret)
		if err != nil {
			return options, "", fault.New(fault.Config, "%s is no writer's key. Give the secret that `probe store_key` printed: it starts with SU.", KeyVariable)
		}
	}
	return options, strings.Join(hosts, ","), nil
}
