package ahead

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/spelling"
)

func write(t *testing.T, p project.Project, name, text string) string {
	t.Helper()
	path := p.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestUnsafeClassesAndThoseThatNeedThemAreLeftOut(t *testing.T) {
	t.Parallel()
	p := project.Project{Root: t.TempDir()}
	plain := write(t, p, "vendor/Plain.php", "<?php")
	classes := map[string]event.PackageClass{
		`Acme\Factory`:    {File: write(t, p, "vendor/Factory.php", `<?php new ('Acme\\Drivers\\'.$name);`)},
		`Acme\Drivers\Gd`: {File: plain},
		`Acme\Painter`:    {File: plain, Needs: []string{`Acme\Drivers\Gd`}},
		`Acme\Artist`:     {File: plain, Needs: []string{`Acme\Painter`}},
		`Acme\Word`:       {File: plain},
	}
	var guard Guard
	wantSafe := func(want ...string) {
		t.Helper()
		if got := slices.Sorted(maps.Keys(guard.Safe(t.Context(), classes, Sources{}))); !slices.Equal(got, want) {
			t.Errorf("the safe classes are %q, want %q", got, want)
		}
	}
	wantSafe(`Acme\Factory`, `Acme\Word`)

	declared := spelling.Declared(slices.Values([]string{`Acme\Factory`, `Acme\Word`}))
	if guard.Doubts(declared, Sources{Packages: []string{plain}, Env: []string{`DRIVER=Acme\Word`}}) {
		t.Error("a run with the right name is in doubt")
	}
	if !guard.Doubts(declared, Sources{Packages: []string{p.Path("vendor/Gone.php")}}) {
		t.Error("a run with a script that cannot be read was trusted")
	}
	if !guard.Doubts(declared, Sources{Env: []string{`DRIVER=Acme\word`}}) {
		t.Error("a run with a misspelt name was trusted")
	}
	wantSafe(`Acme\Factory`)
}

func TestDataFilesOfARunThatDoesNotRecord(t *testing.T) {
	t.Parallel()
	p := project.Project{Root: t.TempDir()}
	var want []string
	for _, name := range []string{".env.testing", "config/drivers.yaml", "qa/suite", "tests/fixtures/queue.bin"} {
		want = append(want, write(t, p, name, ""))
	}
	for _, name := range []string{"libs/a/a.json", "storage/a.json", "web/node_modules/a.json", ".git/a.json", "tests/ATest.php", "logo.png"} {
		write(t, p, name, "")
	}
	got := new(Guard).AllData(p, task.Setup{Vendor: "libs", Configuration: "qa/suite"})
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("the data files are %q, want %q", got, want)
	}
}
