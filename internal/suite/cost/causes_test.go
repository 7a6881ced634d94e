package cost

import (
	"strings"
	"testing"

	"probe/internal/record/input"
)

func TestEachKindOfCauseHasItsFix(t *testing.T) {
	t.Parallel()
	for note, fix := range map[string]string{
		"tree: app/Pdf.php:12 runs pdftotext":                        "selective.commands",
		"tree: it does not run under the recorder":                   "file://",
		"tree:assets app/Zip.php:30 uses ZipArchive":                 "selective.inert",
		"tree:names app/Find.php uses glob":                          "scandir()",
		"variables:all app/X.php:4 lists the variables":              "env()",
		`boot: routes/web.php changes Illuminate\Routing\Router`:     "service provider",
		"boot: its boot differs from the reference in the variables": "phpunit.xml",
	} {
		broad, sentence, _ := input.Why.Of(note).Cause()
		if cause := wideningCause(broad, sentence); cause.What != sentence || !strings.Contains(cause.Fix, fix) {
			t.Errorf("%s gives %+v, want a fix with %s", note, cause, fix)
		}
	}
}
