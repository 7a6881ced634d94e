package task

// KindCoverage takes a Coverage and answers with one Covered.
const KindCoverage = "coverage"

// Coverage asks for the pieces in a run's reports to be joined.
type Coverage struct {
	Setup
	Pieces [][]byte `json:"pieces"`
	Clover bool     `json:"clover,omitempty"`
	HTML   bool     `json:"html,omitempty"`
}

// Covered is the figure, and the reports that were asked for.
type Covered struct {
	// Covered counts the executable Lines that ran.
	Covered int `json:"covered"`
	Lines   int `json:"lines"`
	// Root is the runner's folder, with which the paths in Clover begin.
	Root   string `json:"root"`
	Clover []byte `json:"clover,omitempty"`
	// HTML is a zip archive.
	HTML []byte `json:"html,omitempty"`
}
