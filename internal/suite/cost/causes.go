package cost

import (
	"slices"
	"strings"

	"probe/internal/record/input"
	"probe/internal/suite/reuse"
)

// Cause is something that makes a test file run more often than what it is seen to use would.
type Cause struct {
	// What starts with the file and line, where they are known.
	What string `json:"what"`
	// Effect completes "it runs …".
	Effect string `json:"effect"`
	Fix    string `json:"fix"`
}

// CausesOf turns the notes in a test file's record into causes.
func CausesOf(records *reuse.Records, test string) (causes []Cause) {
	for key := range records.Validator.Inputs(test) {
		if broad, sentence, isCause := key.Cause(); isCause {
			causes = append(causes, wideningCause(broad, sentence))
		}
	}
	slices.SortFunc(causes, func(a, b Cause) int { return strings.Compare(a.What+a.Effect, b.What+b.Effect) })
	return causes
}

func wideningCause(broad input.Key, sentence string) Cause {
	c := Cause{What: sentence, Effect: "after any change"}
	switch broad.Kind {
	case input.Assets:
		c.Effect = "after a change to any file that is not PHP"
		c.Fix = "Add the files that it never opens to selective.inert, or fake it in the tests that are not about it."
	case input.Names:
		c.Effect = "whenever a file is added or removed"
		c.Fix = "List files with scandir(), File::glob() or Finder, which Probe sees."
	case input.AllVariables:
		c.Effect = "whenever a variable changes"
		c.Fix = "Read each variable by its name, or with env()."
	case input.Config:
		c.Effect = "whenever any config value changes"
		c.Fix = "Ask for the keys that are needed, or leave that package out when testing."
	case input.Effects:
		c.Effect = "after any edit to the files behind config, routes and listeners"
		if file, _, _ := strings.Cut(sentence, " "); strings.Contains(file, ".php") {
			c.Effect = "after any edit to one config or routes file"
		}
		c.Fix = bootFix(sentence)
	default:
		c.Fix = "Fake that in the tests that are not about it, or move the tests that need it into files of their own."
	}
	switch {
	case strings.HasSuffix(sentence, reuse.MatchesNoFile):
		c.Fix = "Correct the pattern, which is relative to the project."
	case strings.Contains(sentence, " runs "):
		c.Fix = "Say what the command reads in selective.commands."
	case strings.Contains(sentence, "under the recorder"):
		c.Fix = "Look for a test that replaces PHP's file:// wrapper or needs the real one, and move it into a file of its own."
	case strings.Contains(sentence, "does not boot"):
		c.Fix = "Make bootstrap/app.php boot by itself under the variables of phpunit.xml."
	}
	return c
}

func bootFix(sentence string) string {
	switch {
	case strings.HasSuffix(sentence, " in each boot"):
		return "Give it a fixed value under test, as with env() and phpunit.xml."
	case strings.HasSuffix(sentence, " during the reference boot"):
		return "Keep the boot from writing a file that it reads. An edit of yours needs only the next run."
	case strings.HasPrefix(sentence, "its boot"):
		return "Set what differs in phpunit.xml, or change it after the boot, as with config()."
	case strings.HasPrefix(sentence, "it ") || strings.HasPrefix(sentence, "the app ") || strings.HasPrefix(sentence, "what "):
		return "Do without that under test, or move the tests that need it into files of their own."
	}
	return "Move that into a service provider."
}

// wastedCause stands for a reason why a pass could not be reused.
func wastedCause(reason string) Cause {
	return Cause{
		What: reason, Effect: "again though it passed",
		Fix: "If a test wrote it, have that test work on a copy, as with Storage::fake(). An edit of yours needs only the next run.",
	}
}
