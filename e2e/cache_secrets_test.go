package e2e

import (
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
