package fleet

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"time"
)

// minTokenLength is the least length of a token that a key is derived from. Whoever connects sees the
// public key, and can try tokens against it at leisure.
const minTokenLength = 24

// tokenKey is the broker's TLS key when it was given no certificate. Both sides can derive it, so they need no set-up.
func (n Network) tokenKey() ed25519.PrivateKey {
	seed := sha256.Sum256([]byte("probe broker key\x00" + n.token))
	return ed25519.NewKeyFromSeed(seed[:])
}

// tokenCertificate is the broker's side. Only the key in the certificate counts.
func (n Network) tokenCertificate() (*tls.Config, error) {
	key, template := n.tokenKey(), &x509.Certificate{NotAfter: time.Now().AddDate(100, 0, 0)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("make the broker's certificate: %w", err)
	}
	return &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: key}}}, nil
}

// tokenTrust is the joining side. It trusts a broker that has the token's key, or a certificate that the system trusts.
func (n Network) tokenTrust() *tls.Config {
	// VerifyConnection takes the place of the usual check.
	return &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if key, ok := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey); ok && key.Equal(n.tokenKey().Public()) {
			return nil
		}
		if err := n.verifyBySystem(state); err != nil {
			return fmt.Errorf("tls: the broker has neither this token nor a trusted certificate: %w", err)
		}
		return nil
	}}
}

func (n Network) verifyBySystem(state tls.ConnectionState) error {
	leaf, intermediates := state.PeerCertificates[0], x509.NewCertPool()
	for _, certificate := range state.PeerCertificates[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := leaf.Verify(x509.VerifyOptions{DNSName: state.ServerName, Intermediates: intermediates})
	if err != nil || state.ServerName != "" {
		return err
	}
	// A connection to an IP address has no server name.
	for _, server := range n.servers() {
		err = leaf.VerifyHostname(server.Hostname())
		if err == nil {
			break
		}
	}
	return err
}

// sendsTokenAway reports whether the token would leave this machine. A URL's own user or token is sent in its place.
func (n Network) sendsTokenAway() bool {
	for _, server := range n.servers() {
		if server.User == nil && !IsLoopback(server.Hostname()) {
			return true
		}
	}
	return false
}
