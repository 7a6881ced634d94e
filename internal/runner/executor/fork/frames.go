package fork

import (
	"regexp"
	"slices"
	"strings"

	"probe/internal/project"
	"probe/results"
)

// Laravel reports a failed request's exception as text, in which the project's frames look like this.
var quotedFrame = regexp.MustCompile(`(?m) in (/.+\.php):(\d+)$|^#\d+ (/.+\.php)\((\d+)\): `)

// Frames tells the project's own stack frames from the rest.
type Frames struct {
	// Root is the project's folder, and Vendor is relative to it.
	Root, Vendor string
}

// Own cuts a fault down to the project's own frames, and makes its paths relative.
func (f Frames) Own(detail results.Fault) results.Fault {
	var quoted []string
	if strings.Contains(detail.Message, "Stack trace:") {
		for _, match := range quotedFrame.FindAllStringSubmatch(detail.Message, -1) {
			quoted = append(quoted, match[1]+match[3]+":"+match[2]+match[4])
		}
	}
	var kept []string
	for _, frame := range append(quoted, detail.Frames...) {
		rel, inside := strings.CutPrefix(frame, f.Root+"/")
		if inside && !project.Under(rel, f.Vendor) && !slices.Contains(kept, rel) {
			kept = append(kept, rel)
		}
	}
	detail.Frames = kept
	detail.Message = strings.ReplaceAll(detail.Message, f.Root+"/", "")
	return detail
}
