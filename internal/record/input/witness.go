package input

import (
	"iter"
	"slices"
	"strings"

	"probe/internal/project/tree"
)

// A Laravel app's records have some fifty slow hashes, and a new checkout would make each again. So a run also leaves a
// witness: one slow hash of all those values together. Where that is the same, so is each of them. It gives nothing away,
// since a guess against it costs as much as one against a single value, and must get all the others right too.

const (
	// minWitnessed is how many slow hashes a witness must spare.
	minWitnessed = 3
	// maxWitnesses bounds the time that those of other settings can waste.
	maxWitnesses = 6
)

// stretched is a key with the slow hash of its value.
type stretched struct {
	key  Key
	slow string
}

// isWitnessed holds for the keys whose values are known only once the app has booted, so that nothing can stretch them ahead.
func isWitnessed(key Key) bool {
	return (key.Kind == Config || key.Kind == Dotenv) && key.MayHoldSecret() && !strings.ContainsAny(key.Name, "\t\n")
}

// Witness returns the fact of the kind Stretched for these stored facts. There is none if it would spare too little.
func (v *Values) Witness(facts iter.Seq2[Key, string]) (key Key, value string, isWorthIt bool) {
	salt, slow, fast := v.Value(Packages.Key()), map[Key]string{}, map[Key]string{}
	for key, stored := range facts {
		if hash, isStretched := v.sources.Stretcher.behind(key, stored, salt); isStretched && isWitnessed(key) {
			slow[key], fast[key] = stored, hash
		}
	}
	if len(slow) < minWitnessed {
		return Key{}, "", false
	}
	var lines []string
	for key, stored := range slow {
		lines = append(lines, key.String()+"\t"+stored)
	}
	slices.Sort(lines)
	key = Stretched.Of(strings.Join(lines, "\n"))
	return key, v.witnessValue(key, func(member Key) string { return fast[member] }), true
}

// UseWitnesses learns the slow hashes of the witnesses among these stored facts that hold. The boots must have been made.
func (v *Values) UseWitnesses(facts iter.Seq2[Key, string]) {
	var witnesses []stretched
	for key, value := range facts {
		if key.Kind == Stretched {
			witnesses = append(witnesses, stretched{key, value})
		}
	}
	// The newest come last, and those of whole runs are the longest.
	slices.Reverse(witnesses)
	slices.SortStableFunc(witnesses, func(a, b stretched) int { return len(b.key.Name) - len(a.key.Name) })

	salt, stretcher := v.Value(Packages.Key()), v.sources.Stretcher
	fast := func(member Key) string { return hashIn(v.Value(member)) }
	for _, witness := range witnesses[:min(len(witnesses), maxWitnesses)] {
		if _, wasTried := stretcher.tried.LoadOrStore(witness.slow, true); wasTried {
			continue
		}
		news := slices.DeleteFunc(membersOf(witness.key), func(m stretched) bool { return v.NeedsCacheKey(m.key) || stretcher.knows(m.key, fast(m.key), salt) })
		if len(news) < minWitnessed || v.witnessValue(witness.key, fast) != witness.slow {
			continue
		}
		for _, member := range news {
			stretcher.learn(member.key, fast(member.key), salt, member.slow)
		}
	}
}

func (v *Values) witnessValue(witness Key, fast func(Key) string) string {
	digest := tree.NewDigest()
	digest.Add(witness.Name)
	for _, member := range membersOf(witness) {
		digest.Add(fast(member.key))
	}
	return v.sources.Stretcher.stretch(Stretched.Key(), string(digest.Sum()), v.Value(Packages.Key()))
}

func membersOf(witness Key) (members []stretched) {
	for line := range strings.SplitSeq(witness.Name, "\n") {
		name, slow, _ := strings.Cut(line, "\t")
		if key := Parse(name); isWitnessed(key) {
			members = append(members, stretched{key, slow})
		}
	}
	return members
}
