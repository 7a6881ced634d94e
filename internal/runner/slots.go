package runner

import (
	"errors"
	"fmt"
	"path/filepath"

	"probe/internal/base/lockfile"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/runner/executor"
	"probe/internal/runner/machineslots"
	"probe/jobs"
)

// claimSlot takes the lowest slot number that no other runner of this checkout holds, whichever
// coordinator it serves. Numbers are reused so that a slot's database is too.
func claimSlot(p project.Project, lane jobs.Lane) (*executor.Slot, func(), error) {
	dir, err := p.EnsureRuntimeDir()
	if err != nil {
		return nil, nil, err
	}
	first, last := 1, 3*config.MaxRunners
	if lane == jobs.Interactive {
		// A token has three digits for the number.
		first, last = last+1, 999
	}
	for number := first; number <= last; number++ {
		name := filepath.Join(dir, fmt.Sprintf("slot-%d", number))
		lock, err := lockfile.Try(name + ".lock")
		if errors.Is(err, lockfile.ErrHeld) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		onMachine, releaseNumber, err := machineslots.Number(filepath.Dir(dir))
		if err != nil {
			lock.Release()
			return nil, nil, err
		}
		slot := executor.NewSlot(p, name, p.Token(number), onMachine)
		return slot, func() {
			slot.Close()
			releaseNumber()
			lock.Release()
		}, nil
	}
	return nil, nil, errors.New("every slot of this project is taken")
}
