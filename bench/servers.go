package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"probe/internal/testkit/dbserver"
)

const (
	// migrations is how many the app has in the server scenarios. Of those added, one in perTable creates a table and the rest alter it.
	migrations = 300
	perTable   = 3
)

//go:embed testdata/migration.tmpl
var migrationTemplate string

// serverScenarios need a Laravel 11 app or later that takes its database from the usual variables.
func serverScenarios() []scenario {
	var all []scenario
	for _, kind := range []string{dbserver.Postgres, dbserver.MariaDB} {
		on := fmt.Sprintf(", warm, with %d migrations on %s", migrations, kind)
		all = append(all,
			scenario{name: kind + "-file", work: "one feature file" + on, target: 10, setUp: onServer(kind, warmFile)},
			scenario{name: kind + "-suite", work: "the whole suite" + on, target: 2.5, setUp: onServer(kind, warmSuite)},
		)
	}
	return all
}

// onServer moves a scenario to a copy of the app, on a server of its own with the default settings.
func onServer(kind string, setUp func(context.Context, *app) (match, error)) func(context.Context, *app) (match, error) {
	return func(ctx context.Context, a *app) (_ match, err error) {
		if err := a.moveToCopy(ctx); err != nil {
			return match{}, err
		}
		a.server, err = dbserver.Start(ctx, dbserver.Options{Kind: kind, Durable: true})
		if err != nil {
			return match{}, err
		}
		a.env = append(a.server.Variables("testing"), "DB_URL=")
		if err := errors.Join(a.server.Create(ctx, "testing"), addMigrations(filepath.Join(a.root, "database", "migrations"))); err != nil {
			return match{}, err
		}
		return setUp(ctx, a)
	}
}

func addMigrations(dir string) error {
	existing, err := filepath.Glob(filepath.Join(dir, "*.php"))
	for n := 0; err == nil && n < migrations-len(existing); n++ {
		method, change := "table", fmt.Sprintf("$table->string('field_%d')->nullable()->index();", n)
		if n%perTable == 0 {
			method, change = "create", "$table->id(); $table->string('name')->unique(); $table->text('notes'); $table->timestamps();"
		}
		source := fmt.Sprintf(migrationTemplate, method, n/perTable, change)
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("2099_01_01_%06d_grow_the_schema_%d.php", n, n)), []byte(source), 0o600)
	}
	return err
}
