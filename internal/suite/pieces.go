package suite

import (
	"fmt"
	"time"

	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/store"
	"probe/internal/protocol/task"
)

const piecesVersion = 1

// noticedCost is the least time lost by giving way that is worth a notice, however small the suite.
const noticedCost = time.Second

// LastPiece is how a piece of prepared state fared in the last run that met it.
type LastPiece struct {
	task.Piece
	// MS is what the real work took where the piece gave way, if that is known, and Percent its share of the suite's time.
	MS      int64 `json:"ms,omitempty"`
	Percent int   `json:"percent,omitempty"`
}

func piecesDocument(p project.Project) store.Document[map[string]LastPiece] {
	return store.Document[map[string]LastPiece]{Path: p.ViewFile("pieces.json"), Version: piecesVersion}
}

// LastPieces has each piece that a run has met, by name.
func LastPieces(p project.Project) (map[string]LastPiece, error) { return piecesDocument(p).Read() }

// rememberPieces stores how the pieces fared, and says so where giving way is dear.
func (e *execution) rememberPieces() error {
	pieces := map[string]LastPiece{}
	for name, piece := range e.tally.Pieces {
		last := LastPiece{Piece: piece}
		if piece.Refused != "" {
			work, spent := "Running "+name+" files", duration(piece.GivenWayMS)
			if name == config.PreparedDatabase {
				work, spent = "Migrating", e.tally.Migration
			}
			last.MS, last.Percent = spent.Milliseconds(), percent(spent, max(e.tally.Files, e.estimateOf(e.catalog.paths())))
			if last.Percent > noticedPercent && spent >= noticedCost {
				e.notice(fmt.Sprintf("%s took %d%% of the suite's time, because %s; see `probe-coord doctor`.", work, last.Percent, piece.Reasons()[0]))
			}
		}
		pieces[name] = last
	}
	if len(pieces) == 0 {
		return nil
	}
	return piecesDocument(e.call.Project).Update(func(stored *map[string]LastPiece) {
		for name, earlier := range *stored {
			if _, met := pieces[name]; !met {
				pieces[name] = earlier
			}
		}
		*stored = pieces
	})
}
