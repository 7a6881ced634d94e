// Package fleet says how a coordinator and its runners reach each other, and on what terms.
//
// Whoever reaches the broker can run PHP on the runners, so an embedded one always needs a token.
// Secrets come from variables and files, and are kept out of arguments, logs and tests.
package fleet

import (
	"cmp"
	"encoding/json"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/tree"
	"probe/internal/protocol/transfer"
	"probe/internal/record/input"
)

// The variables. Each but the token stands in for a flag.
const (
	TokenVariable = "PROBE_TOKEN"
	NATSVariable  = "PROBE_NATS"

	credentialsVariable = "PROBE_NATS_CREDS"
	certVariable        = "PROBE_TLS_CERT"
	keyVariable         = "PROBE_TLS_KEY"
	authorityVariable   = "PROBE_TLS_CA"
	// pinnedVariable names the certificate of the coordinator that started a runner.
	pinnedVariable = "PROBE_TLS_PINNED"
)

// Network is where the broker is. The zero value is a private one on loopback.
type Network struct {
	// Listen is the address of an embedded broker that other machines may join, and NATS that of an existing one.
	Listen, NATS string
	Credentials  string
	// Cert and Key are the broker's with Listen, and else the client's. Authority signs the broker's.
	Cert, Key, Authority string

	token, pinned string
}

// Bind adds the flags that coordinators and runners share.
func (n *Network) Bind(flags *pflag.FlagSet) {
	flags.StringVar(&n.NATS, "nats", "", "join the broker at this `URL`, or at any of several with commas; a token goes in "+TokenVariable)
	flags.StringVar(&n.Credentials, "creds", "", "a NATS credentials `FILE`")
	flags.StringVar(&n.Cert, "tls-cert", "", "this side's TLS certificate `FILE`")
	flags.StringVar(&n.Key, "tls-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&n.Authority, "tls-ca", "", "trust the broker if the authority in this `FILE` signed its certificate")
}

// IsOpen reports whether runners on other machines can join.
func (n Network) IsOpen() bool { return n.Listen != "" || n.NATS != "" }

// Complete fills in from the variables what the flags left out, and finds what is wrong.
func (n Network) Complete(env environ.Env, cwd string) (Network, error) {
	if n.Listen != "" && n.NATS != "" {
		return n, fault.New(fault.Usage, "--listen starts a broker, and --nats joins one. Give one of them.")
	}
	if n.Listen == "" {
		n.NATS = cmp.Or(n.NATS, env.Get(NATSVariable))
	}
	n.token, n.pinned = strings.TrimSpace(env.Get(TokenVariable)), env.Get(pinnedVariable)
	for variable, file := range n.files() {
		// One environment may serve a coordinator and its runners.
		if n.Listen == "" || variable == certVariable || variable == keyVariable {
			*file = cmp.Or(*file, env.Get(variable))
		}
		if *file == "" {
			continue
		}
		*file = project.Absolute(*file, cwd)
		if _, err := bounded.Written.ReadFile(*file); err != nil {
			return n, fault.New(fault.Usage, "%s cannot be read: %v. Check %s, or its flag.", *file, err, variable)
		}
	}
	if (n.Cert == "") != (n.Key == "") {
		return n, fault.New(fault.Usage, "--tls-cert and --tls-key go together. Give both.")
	}
	if n.Listen == "" {
		return n, n.checkURLs()
	}
	return n, n.checkListen()
}

func (n *Network) files() map[string]*string {
	return map[string]*string{credentialsVariable: &n.Credentials, certVariable: &n.Cert, keyVariable: &n.Key, authorityVariable: &n.Authority}
}

func (n Network) checkListen() error {
	host, _, err := SplitAddress(n.Listen)
	switch {
	case err != nil:
		return fault.New(fault.Usage, "--listen is %q. Give a host and a port, as in 0.0.0.0:4222.", n.Listen)
	case n.Credentials != "":
		return fault.New(fault.Usage, "--creds is for a broker that --nats joins. With --listen, set %s.", TokenVariable)
	case n.Authority != "":
		return fault.New(fault.Usage, "--tls-ca is for the side that joins a broker. With --listen, give --tls-cert and --tls-key; runners prove themselves by the token.")
	case n.token == "" && !IsLoopback(host):
		return fault.New(fault.NoToken, "Listening on %s lets other machines run code here and on the runners. Set %s to a long random secret, on both sides.", n.Listen, TokenVariable)
	case len(n.token) < minTokenLength && n.Cert == "" && !IsLoopback(host):
		return fault.New(fault.NoToken, "The key that encrypts the traffic on %s comes from %s, which needs at least %d characters. Use the output of `openssl rand -hex 32`.", n.Listen, TokenVariable, minTokenLength)
	}
	return nil
}

func (n Network) checkURLs() error {
	servers := n.servers()
	if n.NATS != "" && len(servers) == 0 {
		servers = append(servers, nil)
	}
	for _, server := range servers {
		if server == nil || server.Hostname() == "" || !strings.Contains(" nats tls ws wss ", " "+server.Scheme+" ") {
			return fault.New(fault.Usage, "The broker's address cannot be read. Give --nats a URL such as nats://HOST:4222.")
		}
	}
	return nil
}

// servers has nil for a URL that cannot be read.
func (n Network) servers() (servers []*url.URL) {
	for address := range strings.FieldsFuncSeq(n.NATS, func(r rune) bool { return r == ',' || r == ' ' }) {
		if !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		server, _ := url.Parse(address)
		servers = append(servers, server)
	}
	return servers
}

// Shown is the address without any user, password or token.
func (n Network) Shown() string {
	var shown []string
	for _, server := range n.servers() {
		shown = append(shown, server.Scheme+"://"+server.Host)
	}
	return cmp.Or(strings.Join(shown, ","), n.Listen)
}

// SplitAddress reads HOST:PORT. No host means every interface.
func SplitAddress(address string) (host string, port int, err error) {
	host, number, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	parsed, err := strconv.ParseUint(number, 10, 16)
	return cmp.Or(host, "0.0.0.0"), int(parsed), err
}

// IsLoopback reports whether only this machine can reach the host.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// WithoutSecrets returns the environment that tests get.
func WithoutSecrets(env environ.Env) environ.Env {
	return env.Keep(func(name string) bool {
		isKey := name == TokenVariable || name == config.AdvisorKeyVariable || name == input.KeyVariable
		return !isKey && !strings.HasPrefix(name, NATSVariable) && !strings.HasPrefix(name, "PROBE_TLS_") && !strings.HasPrefix(name, config.StoreVariable)
	})
}

// PlainName is the setting, or else the name in composer.json. It may be empty.
func PlainName(p project.Project, setting string) string {
	var manifest struct{ Name string }
	text, _ := bounded.Written.ReadFile(p.Path("composer.json"))
	_ = json.Unmarshal(charset.ToUTF8(text), &manifest)
	return cmp.Or(setting, manifest.Name)
}

// Name is what a project is called on a broker that others can reach. It is the same in every checkout.
func Name(p project.Project, setting string) string {
	return input.Short(tree.Sum(PlainName(p, setting)))
}

// Terms says which runners may take a run's jobs.
type Terms struct {
	// Coordinator is set if the run uses the runners that this coordinator started.
	Coordinator string `json:"coordinator,omitempty"`
	// Files is set if others may join, once they have those files.
	Files *transfer.Summary `json:"files,omitempty"`
}
