package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
)

func TestWrongTokenIsRefusedAndNoneIsShown(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate", "waiter")
	address := p.startBroker().address
	p.env["PROBE_TOKEN"] = "wrong-secret"
	said := p.launch(p.remoteRunner("nats://"+address, p.root)).ended(2)
	answer := p.probe("error", "run_affected", "--nats=nats://user:wrong-secret@"+address)
	answer.want("failures.0.id", "=", "refused")
	if !strings.Contains(said, "refused") || strings.Contains(said+answer.raw, "wrong-secret") {
		t.Errorf("the runner said %s, and the coordinator %s", said, answer.raw)
	}

	delete(p.env, "PROBE_TOKEN")
	p.env["PROBE_NATS"] = "nats://" + fleetToken + "@" + address
	server := p.launchService(p.command(p.coord, "serve"))
	p.eventually("it serves", func() bool { return p.probe("passed", "status").text("value.running") == "true" })
	g := p.closeGate()
	run := p.start("run_affected", "--all")
	test, status := g.next(run), p.probe("passed", "status")
	shown := status.raw
	for _, proc := range p.processes() {
		shown += proc.String()
	}
	g.open()
	test.release()
	run.result("passed")
	log, err := os.ReadFile(status.text("value.log"))
	must(t, err)
	server.terminate()
	if strings.Contains(shown+string(log)+server.ended(0), fleetToken) {
		t.Errorf("the token shows in %s\n%s\n%s", shown, log, server)
	}
}

// selfSigned writes a certificate for one address, and its key.
func (p *project) selfSigned(name, host string) (cert, key string) {
	p.t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(p.t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(host)}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(p.t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	must(p.t, err)
	cert, key = p.scratch(name+".crt"), p.scratch(name+".key")
	p.write(cert, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})))
	p.write(key, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})))
	return cert, key
}

func TestListeningWithTLS(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	address := p.freeAddress()
	host, _ := p.splitAddress(address)
	cert, key := p.selfSigned("own", host)
	stranger, _ := p.selfSigned("stranger", host)
	p.env["PROBE_TOKEN"] = fleetToken
	p.launchService(p.command(p.coord, "serve", "--listen="+address, "--tls-cert="+cert, "--tls-key="+key))

	if said := p.launch(p.remoteRunner("tls://"+address, p.root, "--tls-ca="+stranger)).ended(2); !strings.Contains(said, "x509") {
		t.Errorf("a runner that trusts another authority said %s", said)
	}
	p.launchService(p.remoteRunner("tls://"+address, p.checkout(), "--tls-ca="+cert, "--slots=1"))
	p.eventually("the runner has joined", func() bool { return p.probe("passed", "status").number("value.runners.length") == 1 })
	for _, runners := range []string{"--runners=0", "--runners=1"} {
		p.probe("passed", "run_affected", "--all", runners).want("value.ran", "=", "3")
	}
	p.eventually("a local runner has joined too", func() bool { return p.probe("passed", "status").number("value.runners.length") == 2 })
}

// trustOperator makes the broker take only users of one account, and returns such a user's credentials.
func (b *broker) trustOperator() (credentials string) {
	t := b.p.t
	t.Helper()
	pair := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		keys, err := create()
		must(t, err)
		public, err := keys.PublicKey()
		must(t, err)
		return keys, public
	}
	sign := func(claims jwt.Claims, by nkeys.KeyPair) string {
		token, err := claims.Encode(by)
		must(t, err)
		return token
	}
	operator, operatorID := pair(nkeys.CreateOperator)
	account, accountID := pair(nkeys.CreateAccount)
	_, systemID := pair(nkeys.CreateAccount)
	user, userID := pair(nkeys.CreateUser)

	team, accounts := jwt.NewAccountClaims(accountID), &server.MemAccResolver{}
	team.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}
	must(t, accounts.Store(accountID, sign(team, operator)))
	must(t, accounts.Store(systemID, sign(jwt.NewAccountClaims(systemID), operator)))
	b.options.Authorization, b.options.TrustedKeys, b.options.AccountResolver, b.options.SystemAccount = "", []string{operatorID}, accounts, systemID

	// These are the subjects that the manual asks for.
	member := jwt.NewUserClaims(userID)
	member.Pub.Allow.Add("probe.>", "$JS.API.>", "$JS.ACK.>", "_INBOX.>")
	member.Sub.Allow.Add("probe.>", "_INBOX.>")
	seed, err := user.Seed()
	must(t, err)
	text, err := jwt.FormatUserConfig(sign(member, account), seed)
	must(t, err)
	b.p.write(b.p.scratch("user.creds"), string(text))
	return b.p.scratch("user.creds")
}

func TestExistingBrokerWithCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	b := p.newBroker("secure")
	cert, key := p.selfSigned("broker", b.options.Host)
	var err error
	b.options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key})
	must(t, err)
	url, trust, credentials := "tls://"+b.address, "--tls-ca="+cert, "--creds="+b.trustOperator()
	b.start()

	p.probe("error", "run_affected", "--nats="+url, trust).want("failures.0.id", "=", "refused")
	p.probe("passed", "run_affected", "--all", "--nats="+url, trust, credentials, "--runners=1").want("value.ran", "=", "3")
	runner := p.launchService(p.remoteRunner(url, p.checkout(), trust, credentials, "--slots=1", "--exit-when-done"))
	p.probe("passed", "run_affected", "--all", "--nats="+url, trust, credentials, "--runners=0").want("value.ran", "=", "3")
	runner.ended(0)
}
