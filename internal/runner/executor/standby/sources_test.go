package standby

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCodeThatMindsWhichClassesAreLoaded(t *testing.T) {
	for code, want := range map[string]bool{
		`class_exists($name); f(false);`:             false,
		`class_exists('A\\'.f($a, false), true)`:     false,
		`class_exists("a,b)", autoload: TRUE, )`:     false,
		`class_exists($name, false)`:                 true,
		`trait_exists(f(), autoload: FALSE)`:         true,
		`class_exists($name, false, )`:               true,
		`class_exists($name, $flag)`:                 true,
		`class_exists($name, true && $flag)`:         true,
		`enum_exists(autoload: $flag, enum: $name)`:  true,
		`class_exists(...$arguments)`:                true,
		`$exists = 'interface_exists';`:              true,
		`use function class_exists as exists; f(1);`: true,
		`class_alias(Mine::class, $name)`:            true,
		`get_declared_classes()`:                     true,
		`$file = tmpfile();`:                         true,
		`UploadedFile::fake()->image("a")`:           true,
		`get_included_files()`:                       true,
	} {
		if got := examine(code); (got.mindsLoading || got.makesFleetingFile) != want {
			t.Errorf("%s: got %+v, want %v", code, got, want)
		}
	}
}

func TestAScriptThatCannotBeReadCouldTell(t *testing.T) {
	var keeper Keeper
	script := filepath.Join(t.TempDir(), "script.php")
	if !keeper.couldTell([]string{script}, false) {
		t.Error("a missing script was trusted")
	}
	if err := os.WriteFile(script, []byte("<?php"), 0o600); err != nil {
		t.Fatal(err)
	}
	if keeper.couldTell([]string{script}, false) {
		t.Error("an empty script was doubted")
	}
}
