package fleet

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/jobs"
)

// Host starts the embedded broker, and returns it with the network by which this machine's processes join it.
func (n Network) Host(p project.Project, dir string) (*jobs.Broker, Network, error) {
	options := jobs.BrokerOptions{Dir: dir}
	if n.Listen != "" {
		options.Host, options.Port, _ = SplitAddress(n.Listen)
		options.Token = n.token
	}
	var err error
	if n.Listen != "" && n.Cert != "" {
		options.TLS, err = n.ownCertificate()
	} else if n.Listen != "" && !IsLoopback(options.Host) {
		options.TLS, err = n.tokenCertificate()
	}
	if err != nil {
		return nil, n, err
	}
	broker, err := jobs.StartBroker(options)
	if err != nil && n.Listen != "" {
		return nil, n, fault.New(fault.Broker, "Probe cannot listen on %s: %v. Free the port, or give --listen another.", n.Listen, err)
	} else if err != nil {
		return nil, n, err
	}
	inside := Network{NATS: broker.URL(), token: broker.Token()}
	if n.Listen != "" {
		inside.pinned = n.Cert
	}
	if n.Listen != "" && n.token == "" {
		err = os.WriteFile(inside.tokenFile(p), []byte(broker.Token()), 0o600)
	}
	return broker, inside, err
}

// tokenFile is where a coordinator that listens on loopback without a token leaves its random one, for
// the same user's runners. It is empty for a broker elsewhere.
func (n Network) tokenFile(p project.Project) string {
	if servers := n.servers(); len(servers) == 1 && servers[0].User == nil && IsLoopback(servers[0].Hostname()) && p.CheckRuntimeDir() == nil {
		return filepath.Join(filepath.Dir(p.RuntimeDir()), "token-"+servers[0].Port())
	}
	return ""
}

// Unhost removes what Host left for other processes.
func (n Network) Unhost(p project.Project) {
	if left, err := os.ReadFile(n.tokenFile(p)); err == nil && string(left) == n.token {
		_ = os.Remove(n.tokenFile(p))
	}
}

// Variables passes the network to a runner that this process starts.
func (n Network) Variables(env environ.Env) environ.Env {
	env = WithoutSecrets(env).With(NATSVariable+"="+n.NATS, TokenVariable+"="+n.token, pinnedVariable+"="+n.pinned)
	for variable, file := range n.files() {
		env = env.With(variable + "=" + *file)
	}
	return env
}

// Options says how to join the queue of that name.
func (n Network) Options(p project.Project, name string) (jobs.Options, error) {
	options := jobs.Options{URL: n.NATS, Token: n.token, Credentials: n.Credentials, Project: name}
	if file := n.tokenFile(p); n.token == "" && n.Credentials == "" && file != "" {
		options.CurrentToken = func() string {
			token, _ := os.ReadFile(file)
			return string(token)
		}
	}
	if n.Cert == "" && n.Authority == "" && n.pinned == "" {
		if n.token != "" {
			// An impostor could otherwise get the token by saying that it has no TLS.
			options.TLS, options.AllowPlain = n.tokenTrust(), !n.sendsTokenAway()
		}
		return options, nil
	}
	var err error
	options.TLS, err = n.ownCertificate()
	if err != nil {
		return options, err
	}
	if n.pinned != "" {
		return options, pin(options.TLS, n.pinned)
	}
	if n.Authority != "" {
		text, _ := os.ReadFile(n.Authority)
		options.TLS.RootCAs = x509.NewCertPool()
		if !options.TLS.RootCAs.AppendCertsFromPEM(text) {
			return options, fault.New(fault.Usage, "%s holds no certificate. Give --tls-ca a PEM file.", n.Authority)
		}
	}
	return options, nil
}

func (n Network) ownCertificate() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if n.Cert == "" {
		return config, nil
	}
	pair, err := tls.LoadX509KeyPair(n.Cert, n.Key)
	if err != nil {
		return nil, fault.New(fault.Usage, "The TLS certificate cannot be used: %v. Give --tls-cert and --tls-key a matching pair of PEM files.", err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

// pin trusts exactly one certificate, which need not name loopback.
func pin(config *tls.Config, file string) error {
	text, err := os.ReadFile(file)
	block, rest := pem.Decode(text)
	for block != nil && block.Type != "CERTIFICATE" {
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return errors.Join(fmt.Errorf("%s holds no certificate", file), err)
	}
	config.InsecureSkipVerify, config.VerifyConnection = true, func(state tls.ConnectionState) error {
		if !bytes.Equal(state.PeerCertificates[0].Raw, block.Bytes) {
			return errors.New("tls: the broker's certificate is not the coordinator's")
		}
		return nil
	}
	return nil
}

// Explain turns a failure to join the broker into an error with a next step, and without a secret.
func (n Network) Explain(err error) error {
	reason := err.Error()
	for _, server := range n.servers() {
		if server.User != nil {
			reason = strings.ReplaceAll(reason, server.User.String(), "")
		}
	}
	if errors.Is(err, jobs.ErrNoTLS) {
		return fault.New(fault.Refused, "The broker at %s has no TLS. Turn it on, or on a network that you trust leave out the TLS flags and set %s=nats://TOKEN@HOST:PORT.", n.Shown(), NATSVariable)
	}
	if errors.Is(err, jobs.ErrRefused) {
		return fault.New(fault.Refused, "At %s, %s. Check %s, --creds and the TLS flags.", n.Shown(), reason, TokenVariable)
	}
	if errors.Is(err, jobs.ErrNoStream) {
		return fault.New(fault.Broker, "At %s, %s. Check the account's JetStream limits.", n.Shown(), reason)
	}
	return fault.New(fault.Broker, "Probe cannot use the broker at %s: %s. Check that it is up, with JetStream enabled for this account.", n.Shown(), reason)
}
