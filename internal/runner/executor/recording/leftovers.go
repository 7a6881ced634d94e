package recording

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// tryWithLeftovers runs a green unit once more if it left something that it may trip over next time.
//
// A record holds in spite of a test's leftovers, since most tests do not mind them: they pick a new name, or
// make a folder only if it is missing. Only a second run tells those from a test that does mind. The first
// verdict stands, as that of a plain run would, but an observation vouches for nothing if the second is red.
func (r recorder) tryWithLeftovers(ctx context.Context, unit task.Unit, observation *task.Observed) error {
	if observation == nil || observation.ChangedDuringRun != "" {
		return nil
	}
	dotenv := r.rewrittenDotenv(observation)
	leftover := cmp.Or(r.noticeableLeftover(observation), dotenv.name)
	if leftover == "" {
		return nil
	}
	// This run gives no verdict, so it has nothing to tell but its cost.
	tell := r.launcher.Progress
	r.launcher.Progress = func(news task.Progress) {
		if news.Cost != nil {
			tell(task.Progress{Cost: news.Cost})
		}
	}
	again, err := r.runPreloaded(ctx, unit)
	if err != nil {
		return err
	}
	if again.report.Red() || again.observation == nil {
		observation.ChangedDuringRun = leftover
	}
	if again.observation == nil {
		return nil
	}
	// What the second run left is the tests' doing too.
	for key, value := range again.observation.Facts {
		if key.Kind == input.Wrote && observation.Facts[key] != input.Created {
			observation.Facts[key] = value
		}
	}
	if dotenv.name != "" && again.sound && observation.ChangedDuringRun == "" {
		r.acceptRewrite(dotenv, observation, again.observation)
	}
	return nil
}

// noticeableLeftover names a path of the project that the fork made and left, and had found missing.
// A folder always counts, since mkdir() fails on one that is there.
func (r recorder) noticeableLeftover(observation *task.Observed) string {
	for _, name := range observation.Written() {
		if observation.Facts[input.Wrote.Of(name)] != input.Created || input.IsManifest(name) {
			continue
		}
		left, err := os.Lstat(r.launcher.Project.Path(name))
		lookedFor := observation.Facts[input.Exists.Of(name)] == input.Absent || observation.Facts[input.Listing.Of(filepath.Dir(name))] != ""
		if err == nil && (lookedFor || left.IsDir()) {
			return name
		}
	}
	return ""
}
