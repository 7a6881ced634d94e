package input

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"path"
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

// MayHoldSecret reports whether the key's value is a hash of something that is not in the repository, such as a password.
func MayHoldSecret(key string) bool {
	switch kind, name := Split(key); kind {
	case Variable:
		return true
	case File:
		return strings.HasPrefix(path.Base(name), ".env") || name == "bootstrap/cache/config.php"
	case Config:
		return secretConfig.MatchString(name)
	}
	return key == AllVariables || key == Tree || strings.HasPrefix(key, CommandReads)
}

// Stretcher turns a fast hash into a slow, salted one, for the records that leave the machine. It remembers its answers.
// The zero value is ready, and safe for concurrent use.
type Stretcher struct{ known sync.Map }

// Value returns what is stored for a key's value. That is the value itself unless it may hold a secret.
func (s *Stretcher) Value(key, value, salt string) string {
	hash := hashIn(value)
	if hash == "" || !MayHoldSecret(key) {
		return value
	}
	asked := [3]string{key, hash, salt}
	slow, found := s.known.Load(asked)
	if !found {
		slow = hex.EncodeToString(argon2.IDKey([]byte(hash), []byte(salt+key), 1, stretchKiB, 1, hashLength/2))
		s.known.Store(asked, slow)
	}
	return slow.(string) + value[len(hash):]
}

// Keyed returns a form of the key's value against which nobody can test a guess without the secret.
func Keyed(key, value, secret string) string {
	hash := hashIn(value)
	if hash == "" {
		return value
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(key + "\x00" + hash))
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
