package matrixfile

import (
	"maps"
	"slices"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/suite/outcomes"
	"probe/results"
)

// Shard is what one shard's runner found.
type Shard struct {
	Plan   tree.Hash `json:"plan"`
	Number int       `json:"shard"`
	// Attempts has more than one if the runner found an earlier result in its way.
	Attempts []Attempt `json:"attempts"`
}

// Attempt is one run of a shard.
type Attempt struct {
	// ID tells a copy from a retry.
	ID string `json:"id"`
	// Began is in Unix milliseconds.
	Began int64 `json:"began"`
	// Interrupted says why it ended early. --bail is no interruption.
	Interrupted fault.ID         `json:"interrupted,omitempty"`
	Mode        string           `json:"mode"`
	Notices     []string         `json:"notices,omitempty"`
	Reports     []results.Report `json:"reports"`
	// Draft has a record of each file that was recorded green, or was red or flaky.
	Draft record.Cache `json:"draft"`
	// Revealing names, for each file whose record spells out a variable's value, that variable. A team's store gets no such record.
	Revealing map[string]string `json:"revealing,omitempty"`
	// Inputs is what its tests ran on, for the history of their outcomes.
	Inputs outcomes.Inputs `json:"inputs,omitzero"`
}

// ReadShard reads a shard of this plan at path, which the user calls name.
func (p Plan) ReadShard(path, name string) (shard Shard, err error) {
	if _, err := shardFormat.read(path, name, &shard); err != nil {
		return Shard{}, err
	}
	if shard.Plan != p.Sum || shard.Number < 1 || shard.Number > len(p.Shards) {
		return Shard{}, fault.New(fault.ShardForeign, "%s is shard %d of another plan. Remove it, or run that shard again with this plan.", name, shard.Number)
	}
	for _, attempt := range shard.Attempts {
		for i, report := range attempt.Reports {
			// A file from before reports had Loaded gives a time for exactly the files that loaded.
			if report.Loaded == nil {
				attempt.Reports[i].Loaded = slices.Sorted(maps.Keys(report.Millis))
			}
		}
	}
	return shard, nil
}

// Earlier returns the attempts at the shard that the file at path holds, which a retry must not erase.
// Its error is for a file that a newer Probe wrote.
func (p Plan) Earlier(number int, path, name string) ([]Attempt, error) {
	shard, err := p.ReadShard(path, name)
	if err != nil && fault.From(err).ID == fault.Version {
		return nil, err
	}
	if shard.Number != number {
		return nil, nil
	}
	return shard.Attempts, nil
}

// Write replaces the file at path.
func (s Shard) Write(path string) error { return shardFormat.write(path, s) }
