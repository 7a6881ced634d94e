package doctor

import (
	"fmt"
	"slices"
	"time"

	"probe/internal/project/config"
	"probe/internal/suite/cost"
)

// checkPrepared says how each piece of prepared state fared, with a check for each reason that it gave way.
func (e *exam) checkPrepared() {
	last, err := cost.LastPieces(e.call.Project)
	for _, name := range cost.ReportedPieces() {
		check := "prepared " + name
		switch piece, met := last[name]; {
		case !slices.Contains(e.settings.Prepared.On(), name):
			e.advise(check, true, "off, by prepared."+name)
		case err != nil:
			e.advise(check, false, err.Error())
		case !met:
			e.advise(check, true, "on; no run has needed it yet")
		case piece.Refused == "":
			e.advise(check, true, "in use")
		default:
			state := "not in use: "
			if piece.Used+piece.Built > 0 {
				state = "in use, but gave way where "
			}
			for _, reason := range piece.Reasons() {
				e.advise(check, false, state+reason+". "+costAndFix(name, piece))
			}
		}
	}
}

func costAndFix(name string, piece cost.LastPiece) string {
	var text string
	switch name {
	case config.PreparedDatabase:
		text = fmt.Sprintf("Migrating took %s, %d%% of the suite's time. Keep that out of what tests migrate and seed",
			time.Duration(piece.MS)*time.Millisecond, piece.Percent)
	case config.PreparedEvents:
		text = "Listeners are discovered at each boot. Register them in a provider"
	default:
		text = fmt.Sprintf("Files that run at each boot took %s, %d%% of the suite's time. Move that part into a service provider",
			time.Duration(piece.MS)*time.Millisecond, piece.Percent)
	}
	return text + ", or accept the cost with prepared." + name + ": false."
}
