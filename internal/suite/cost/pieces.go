package cost

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/store"
	"probe/internal/protocol/task"
	"probe/internal/suite/history"
)

const piecesVersion = 1

// minNoticed is the least time lost by giving way that is worth a notice, however small the suite.
const minNoticed = time.Second

// LastPiece is how a piece of prepared state fared in the last run that met it.
type LastPiece struct {
	task.Piece
	// MS is what the real work took where the piece gave way, if that is known, and Percent its share of the suite's time.
	MS      int64 `json:"ms,omitempty"`
	Percent int   `json:"percent,omitempty"`
}

// ReportedPieces names the pieces of prepared state that can give way.
func ReportedPieces() []string {
	return []string{config.PreparedDatabase, config.PreparedConfig, config.PreparedRoutes, config.PreparedEvents}
}

func piecesDocument(p project.Project) store.Document[map[string]LastPiece] {
	return store.Document[map[string]LastPiece]{Path: p.ViewFile("pieces.json"), Version: piecesVersion}
}

// LastPieces has each piece that a run has met, by name.
func LastPieces(p project.Project) (map[string]LastPiece, error) { return piecesDocument(p).Read() }

// StorePieces keeps how the pieces fared in a run's forks, and returns a notice for each whose giving way is dear.
// suite is the time that all tests are expected to take.
func StorePieces(p project.Project, forks task.Cost, suite time.Duration) (notices []string, err error) {
	pieces := map[string]LastPiece{}
	for _, name := range slices.Sorted(maps.Keys(forks.Pieces)) {
		last := LastPiece{Piece: forks.Pieces[name]}
		// A piece that was only skipped says nothing of how it would fare.
		if last.Piece == (task.Piece{Skipped: last.Skipped}) {
			continue
		}
		if last.Refused != "" {
			work, spent := "Running "+name+" files", history.Duration(last.GivenWayMS)
			if name == config.PreparedDatabase {
				work, spent = "Migrating", forks.Migration
			}
			last.MS, last.Percent = spent.Milliseconds(), percent(spent, max(forks.Files, suite))
			if last.Percent > noticedPercent && spent >= minNoticed {
				notices = append(notices, fmt.Sprintf("%s took %d%% of the suite's time, because %s; see `probe doctor`.", work, last.Percent, last.Reasons()[0]))
			}
		}
		pieces[name] = last
	}
	if len(pieces) == 0 {
		return nil, nil
	}
	return notices, piecesDocument(p).Update(func(stored *map[string]LastPiece) {
		if *stored == nil {
			*stored = map[string]LastPiece{}
		}
		maps.Copy(*stored, pieces)
	})
}
