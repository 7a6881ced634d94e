package e2e

import (
	"os"
	"slices"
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
			var files []string
			for _, test := range tests {
				files = append(files, "tests/"+test+"Test.php")
			}
			p.probe("passed", "run_affected", "--dry-run").wantList("value.selected", files...)
		}
		selects("250", "300", "View")
		if kind == dbserver.Postgres {
			// The trigger's body is a function, which any statement may call.
			selects("->nullable()", "->unique()", "Updates", "Deletes", "View", "Trigger")
		} else {
			selects("->nullable()", "->unique()", "Trigger")
		}
		// The guard finds a table that these leave in the configured database.
		all := []string{"Updates", "Deletes", "View", "Trigger"}
		selects("// More.", `config(['database.connections.'.DB::getDefaultConnection().'.database' => '`+d.name+`']); DB::purge(); DB::statement('create table made (a int)');`, all...)
		selects("// More.", `DB::statement('create table `+d.name+`.made (a int)');`, all...)
		selects("// More.", `DB::getPdo()->exec('create table `+d.name+`.made (a int)');`, all...)
		selects("// More.", `DB::getPdo()->exec('create database `+d.name+`_made');`, all...)
		if slices.Contains(d.others(), d.name+"_made") {
			t.Error("the reference migration has made a database")
		}
		selects("cascadeOnDelete", "restrictOnDelete", "Deletes")
		p.probe("failed", "run_affected").want("value.ran", "=", "1")
	})
}
