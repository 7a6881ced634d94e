package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"probe/internal/project/tree"
	"probe/internal/record/input"
)

func TestPortableFilesHaveNoFastHashOfASecret(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.env["DB_PASSWORD"] = "4711"
	p.write(".gitignore", "/vendor\n.env\n")
	p.write(".env", "PIN=1234\n")
	p.write("tests/ReadTest.php", `<?php class ReadTest extends PHPUnit\Framework\TestCase {
		function test_it() { $this->assertNotEmpty(getenv('DB_PASSWORD').file_get_contents('.env')); }
	}`)
	p.probe("passed", "plan", "--shards=1", "--out=plan.json")
	p.startShard("--plan=plan.json", "--shard=1", "--out=shard.json").result("passed")
	p.probe("passed", "merge", "--plan=plan.json", "shard.json")
	p.probe("passed", "run_affected").want("value.reused", "=", "1")

	for _, file := range []string{"plan.json", "shard.json", ".probe/cache/records.json"} {
		for _, fast := range []tree.Hash{tree.Sum("DB_PASSWORD", "4711"), tree.HashFile(p.path(".env"))} {
			if strings.Contains(p.read(file), input.Short(fast)) {
				t.Errorf("%s has the fast hash %s", file, fast)
			}
		}
	}
	p.env["DB_PASSWORD"] = "4712"
	p.probe("passed", "run_affected").want("value.ran", "=", "1")
	p.write(".env", "PIN=1235\n")
	p.probe("passed", "run_affected").want("value.ran", "=", "1")
}

// recordedValue is the value that the project's records have for a key, or empty.
func (p *project) recordedValue(key string) string {
	p.t.Helper()
	_, rest, found := strings.Cut(p.read(".probe/cache/records.json"), `["`+key+`",`)
	var value string
	if found {
		must(p.t, json.NewDecoder(strings.NewReader(rest)).Decode(&value))
	}
	return value
}

func TestTheCacheLetsNobodyTestAGuessAtAShortSecret(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel")
	p.env["CI"], p.env["DB_PASSWORD"], p.env["LOCKER"], p.env["MAIL_PASSWORD"] = "true", "4711", "0815", "root"
	p.write(".gitlab-ci.yml", "variables:\n  MAIL_PASSWORD: root\n")
	p.write("config/door.php", `<?php return ['code' => env('DB_PASSWORD')];`)
	p.databaseTest("Door", "", `$this->assertNotEmpty(config('door.code').getenv('DB_PASSWORD').getenv('MAIL_PASSWORD'));`)
	p.probe("passed", "run_affected").want("value.notice", "~", "may read DB_PASSWORD are reused only on this machine.*PROBE_CACHE_KEY")
	p.probe("passed", "run_affected").want("value.ran", "=", "0")

	// This is all that someone with the cache and the repository can work out, given the right guess.
	guess := func(name string) string {
		var stretcher input.Stretcher
		return stretcher.Value(input.Variable.Of(name), input.Short(tree.Sum(name, p.env[name])), p.recordedValue(input.Packages.Key().String()))
	}
	if p.recordedValue("env:MAIL_PASSWORD") != guess("MAIL_PASSWORD") {
		t.Error("another machine cannot check a value that the repository spells out")
	}
	for _, name := range []string{"DB_PASSWORD", "LOCKER"} {
		if strings.Contains(p.read(".probe/cache/records.json"), guess(name)) {
			t.Errorf("the cache confirms a guess at %s", name)
		}
	}

	underMachineKey := p.recordedValue("config:door.code")
	p.env["PROBE_CACHE_KEY"] = strings.Repeat("k", 24)
	must(t, os.RemoveAll(p.path(".probe/cache")))
	p.probe("passed", "run_affected").wantAbsent("value.notice")
	if p.recordedValue("config:door.code") == underMachineKey {
		t.Error("the hash of the secret in the config does not depend on the key")
	}
	p.env["LOCKER"] = "0816"
	p.probe("passed", "run_affected").want("value.ran", "=", "0")
	p.env["DB_PASSWORD"] = "4712"
	p.probe("passed", "run_affected").want("value.ran", "=", "1")
}

func TestAnUntrackedFilePublishesNoSecret(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel")
	p.env["CI"], p.env["DB_PASSWORD"] = "true", "4711"
	p.databaseTest("Door", "", `$this->assertNotEmpty(getenv('DB_PASSWORD'));`)
	p.commitAll()
	p.write("compose.override.yaml", "environment:\n  DB_PASSWORD: 4711\n")
	p.probe("passed", "run_affected").want("value.notice", "~", "may read DB_PASSWORD are reused only on this machine")
	var stretcher input.Stretcher
	guess := stretcher.Value(input.Variable.Of("DB_PASSWORD"), input.Short(tree.Sum("DB_PASSWORD", "4711")), p.recordedValue(input.Packages.Key().String()))
	if strings.Contains(p.read(".probe/cache/records.json"), guess) {
		t.Error("the cache confirms a guess at a value that only an untracked file has")
	}

	p.tool("git", "add", "compose.override.yaml")
	p.probe("passed", "run_affected")
	if strings.Contains(p.read(".probe/cache/records.json"), guess) {
		t.Error("the cache confirms a guess at a value that is not committed")
	}

	p.tool("git", "commit", "-m", "publish")
	p.probe("passed", "run_affected")
	if !strings.Contains(p.read(".probe/cache/records.json"), guess) {
		t.Error("another machine cannot check a value that the repository spells out")
	}
}

func TestNoFilePublishesASecretWhileGitFails(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel")
	p.env["CI"], p.env["DB_PASSWORD"] = "true", "4711"
	p.databaseTest("Door", "", `$this->assertNotEmpty(getenv('DB_PASSWORD'));`)
	p.commitAll()
	p.write("compose.override.yaml", "environment:\n  DB_PASSWORD: 4711\n")
	p.write(".git/index", "damaged")
	p.probe("passed", "run_affected").want("value.notice", "~", "may read DB_PASSWORD are reused only on this machine")
}
