package input

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/crypto/argon2"
)

// KeyVariable holds the key for Keyed that a team's machines share.
const KeyVariable = "PROBE_CACHE_KEY"

// stretchKiB is the memory that one Argon2id hash fills, and so what one guess costs.
const stretchKiB = 16 << 10

// secretConfig matches the config keys that may be a credential, or an array with one in it.
var secretConfig = regexp.MustCompile(`(?i)pass|secret|key|token|credential|salt|dsn|` +
	`^(\*|[^.]+\.?$|services\.)|\.(connections|redis|mailers|disks|stores|channels)(\.[^.]+(\.url)?)?\.?$`)

func isSecretFile(name string) bool {
	return IsDotenv(name) || name == "bootstrap/cache/config.php"
}

// Stretcher turns a fast hash into a slow, salted one, for the records that leave the machine. It remembers its answers.
// The zero value is ready, and safe for concurrent use.
type Stretcher struct {
	// slow has each answer by its question, and fast is the other way round.
	slow, fast sync.Map
	// tried has the values of the witnesses that have been checked.
	tried sync.Map
}

// question is a key, a hash of its value and a salt.
type question struct {
	key        Key
	hash, salt string
}

// Value returns what is stored for a key's value. That is the value itself unless it may hold a secret.
func (s *Stretcher) Value(key Key, value, salt string) string {
	hash := hashIn(value)
	if hash == "" || !key.MayHoldSecret() {
		return value
	}
	return s.stretch(key, hash, salt) + value[len(hash):]
}

func (s *Stretcher) stretch(key Key, hash, salt string) string {
	if slow, found := s.slow.Load(question{key, hash, salt}); found {
		return slow.(string)
	}
	slow := hex.EncodeToString(argon2.IDKey([]byte(hash), []byte(salt+key.String()), 1, stretchKiB, 1, hashLength/2))
	s.learn(key, hash, salt, slow)
	return slow
}

func (s *Stretcher) learn(key Key, hash, salt, slow string) {
	s.slow.Store(question{key, hash, salt}, slow)
	s.fast.Store(question{key, slow, salt}, hash)
}

func (s *Stretcher) knows(key Key, hash, salt string) bool {
	_, found := s.slow.Load(question{key, hash, salt})
	return found
}

// behind returns the hash that this process has stretched to a stored value, if it has.
func (s *Stretcher) behind(key Key, stored, salt string) (hash string, found bool) {
	fast, found := s.fast.Load(question{key, stored, salt})
	hash, _ = fast.(string)
	return hash, found
}

// Keyed returns a form of the key's value against which nobody can test a guess without the secret.
func Keyed(key Key, value, secret string) string {
	hash := hashIn(value)
	if hash == "" {
		return value
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(key.String() + "\x00" + hash))
	return Short(hex.EncodeToString(mac.Sum(nil))) + value[len(hash):]
}

// hashIn returns the start of the value that is a hash, if any is. What follows a tab names the way of booting.
func hashIn(value string) string {
	hash, _, _ := strings.Cut(value, "\t")
	if hash == Absent || hash == Folder {
		return ""
	}
	return hash
}
