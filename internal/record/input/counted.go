package input

import "probe/internal/project/tree"

// CountedVariables is one value for all the variables that are not incidental, hidden as a record would hide it. It needs no boot.
func (s Sources) CountedVariables(salt string) string {
	values, digest := HashVariables(s.Env), tree.NewDigest()
	for _, name := range NewEnvironment(values, s.Incidental).Counted {
		digest.Add(name, values[name])
	}
	key, value := AllVariables.Key(), Short(digest.Sum())
	if found := s.secretsWith(nil); found.key != "" {
		return Keyed(key, value, found.key)
	}
	return s.Stretcher.Value(key, value, salt)
}
