package input

import (
	"slices"

	"golang.org/x/crypto/argon2"

	"probe/internal/project/tree"
)

// SealingKey returns 32 bytes with which to encrypt something for the cache that may hold any of the project's secrets.
// To find it takes the given hash, the .env files, each variable that is named or not incidental, and the key that
// hides short secrets. A guess at one of those costs what it does against a record.
func (s Sources) SealingKey(madeFrom tree.Hash, variables []string) []byte {
	values := HashVariables(s.Env)
	digest := tree.NewDigest()
	for _, name := range slices.Concat(NewEnvironment(values, s.Incidental).Counted, variables) {
		digest.Add(name, values[name])
	}
	dotenvFiles := s.rootFiles(".env", ".env.*")
	for _, file := range dotenvFiles {
		digest.Add(file, string(s.readSmall(file)))
	}
	secrets := s.secretsWith(slices.DeleteFunc(dotenvFiles, func(file string) bool {
		return file != ".env" && file != ".env.testing" && s.isInRepository(file)
	}))
	return argon2.IDKey([]byte(string(digest.Sum())+secrets.key), []byte(madeFrom), 1, stretchKiB, 1, 32)
}
