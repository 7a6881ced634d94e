package e2e

import (
	"os"
	"strings"
	"testing"

	"probe/internal/testkit/dbserver"
)

func TestAMigrationSelectsByTableOnAServer(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, kind string) {
		d := newDatabase(t, kind, "")
		d.guard()
		p := d.project(defaultStack(t).aboutPHP(), "tables")
		must(t, os.Remove(p.path("tests/FreshTest.php")))
		p.probe("passed", "run_affected", "--runners=1")

		const migration = "database/migrations/2024_02_01_000000_create_shop_tables.php"
		original := p.read(migration)
		selects := func(old, next string, tests ...string) {
			t.Helper()
			p.write(migration, strings.Replace(original, old, next, 1))
			for i, test := range tests {
				tests[i] = "tests/" + test + "Test.php"
			}
			p.probe("passed", "run_affected", "--dry-run").wantList("value.selected", tests...)
		}
		selects("250", "300", "View")
		if kind == dbserver.Postgres {
			// The trigger's body is a function, which any statement may call.
			selects("->nullable()", "->unique()", "Updates", "Deletes", "View", "Trigger")
		} else {
			selects("->nullable()", "->unique()", "Trigger")
		}
		selects("cascadeOnDelete", "restrictOnDelete", "Deletes")
		p.probe("failed", "run_affected").want("value.ran", "=", "1")
	})
}
