// Package cost says what makes a suite slower than it need be: records that are too broad, prepared state
// that gives way, and where a run's time went. It keeps the last findings for doctor. No verdict rests on it.
package cost

import "time"

// noticedPercent is the share of the suite's time above which a run names a cause.
const noticedPercent = 10

// percent rounds up, so that a share above a tenth is above ten.
func percent(part, whole time.Duration) int {
	if whole <= 0 {
		return 0
	}
	return int((100*part + whole - 1) / whole)
}
