package teamstore

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/nats-io/nkeys"
)

// signedPrefix starts all that is signed for a run, so that such a signature can stand for nothing else.
const signedPrefix = "probe run\x00"

// Key is a writer's NKey. It signs runs, and proves its holder to the server.
type Key struct{ seed, public string }

// NewKey makes a random key.
func NewKey() (Key, error) {
	pair, err := nkeys.CreateUser()
	if err != nil {
		return Key{}, err
	}
	seed, err := pair.Seed()
	if err != nil {
		return Key{}, err
	}
	return ParseKey(string(seed))
}

// ParseKey reads the text that Secret gives. Its error does not quote the text.
func ParseKey(secret string) (Key, error) {
	pair, err := nkeys.FromSeed([]byte(secret))
	var public string
	if err == nil {
		public, err = pair.PublicKey()
	}
	if err != nil || !IsPublicKey(public) {
		return Key{}, errors.New("it is not the seed of a user's NKey")
	}
	return Key{seed: secret, public: public}, nil
}

// IsPublicKey reports whether the text is one that Public could give.
func IsPublicKey(text string) bool { return nkeys.IsValidPublicUserKey(text) }

// IsZero reports whether there is no key.
func (k Key) IsZero() bool { return k.seed == "" }

// Public names the writer.
func (k Key) Public() string { return k.public }

// Secret is the key's seed.
func (k Key) Secret() string { return k.seed }

// String keeps the seed out of messages.
func (k Key) String() string { return k.public }

func (k Key) sign(text []byte) ([]byte, error) {
	pair, err := nkeys.FromSeed([]byte(k.seed))
	if err != nil {
		return nil, err
	}
	return pair.Sign(text)
}

// signNonce answers a server's challenge. A false server could otherwise get a run of its own signed.
func (k Key) signNonce(nonce []byte) ([]byte, error) {
	if bytes.HasPrefix(nonce, []byte(signedPrefix)) {
		return nil, errors.New("the server asked for a run's signature")
	}
	return k.sign(nonce)
}

// signed is a run's summary as the bucket has it.
type signed struct {
	By        string `json:"by"`
	Signature []byte `json:"signature"`
	Summary   []byte `json:"summary"`
}

func (s signed) covered(project string) []byte {
	return slices.Concat([]byte(signedPrefix+project+"\x00"), s.Summary)
}

func (k Key) seal(project string, summary []byte) (_ []byte, err error) {
	run := signed{By: k.public, Summary: summary}
	run.Signature, err = k.sign(run.covered(project))
	if err != nil {
		return nil, err
	}
	return json.Marshal(run)
}

// unseal reports whether the text is a summary that the key which it names has signed for this project.
func unseal(project string, text []byte) (run signed, isGenuine bool) {
	if json.Unmarshal(text, &run) != nil || !IsPublicKey(run.By) {
		return signed{}, false
	}
	pair, err := nkeys.FromPublicKey(run.By)
	return run, err == nil && pair.Verify(run.covered(project), run.Signature) == nil
}
