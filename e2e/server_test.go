package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"probe/internal/testkit/dbserver"
	"probe/internal/testkit/stacks"
)

// serverPool has one database server of each kind, started when a test first needs it.
type serverPool struct {
	mu      sync.Mutex
	running map[string]*dbserver.Server
	names   int
}

// lend returns a server, and a name for a database that no other name starts with.
func (pool *serverPool) lend(t testing.TB, kind string) (*dbserver.Server, string) {
	t.Helper()
	options := dbserver.Options{Kind: kind}
	if kind == dbserver.MySQL {
		options.Bin = mysqlPrograms(t)
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if pool.running == nil {
		pool.running = map[string]*dbserver.Server{}
	}
	if pool.running[kind] == nil {
		ctx, cancel := context.WithTimeout(t.Context(), hangLimit)
		defer cancel()
		server, err := dbserver.Start(ctx, options)
		must(t, err)
		pool.running[kind] = server
	}
	pool.names++
	return pool.running[kind], fmt.Sprintf("testing%03d", pool.names)
}

// mysqlPrograms returns the folder of MySQL's server and clients, or skips the test.
func mysqlPrograms(t testing.TB) string {
	t.Helper()
	leaveOutIfShort(t)
	bin := filepath.Join(stacks.Cache(t), "mysql", "bin")
	_, err := os.Stat(filepath.Join(bin, "mysqld"))
	if err != nil {
		skipLoudly(t, "MySQL is not installed; `make test-all` gets it where it can: %v", err)
	}
	return bin
}

func (pool *serverPool) stop() (err error) {
	for _, server := range pool.running {
		err = errors.Join(err, server.Stop())
	}
	return err
}

// A database is the one that a project is configured with.
type database struct {
	t      testing.TB
	server *dbserver.Server
	name   string
}

func newDatabase(t testing.TB, kind, suffix string) database {
	t.Helper()
	server, name := shared.servers.lend(t, kind)
	must(t, server.Create(t.Context(), name+suffix))
	return database{t, server, name + suffix}
}

func onEachServer(t *testing.T, test func(t *testing.T, kind string)) {
	t.Helper()
	for _, kind := range []string{dbserver.Postgres, dbserver.MariaDB, dbserver.MySQL} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

// project makes an app whose .env names the database.
func (d database) project(s stack, layers ...string) *project {
	d.t.Helper()
	p := emptyProject(d.t, s, "project")
	p.lay(append([]string{"laravel", "trace", "gate", "server"}, layers...)...)
	p.write(".env", strings.Replace(p.read(".env"), "DB_CONNECTION=sqlite", strings.Join(d.server.Variables(d.name), "\n"), 1))
	if d.server.Bin != "" {
		// Laravel loads a schema dump with the first `mysql` on PATH.
		p.env["PATH"] = d.server.Bin + ":" + p.env["PATH"]
	}
	return p
}

func (d database) sql(statement string) []string {
	d.t.Helper()
	rows, err := d.server.SQL(d.t.Context(), d.name, statement)
	must(d.t, err)
	return rows
}

// guard puts a row in the configured database, which must be all that changes there until the test ends.
func (d database) guard() {
	d.t.Helper()
	const tables = "select table_name from information_schema.tables where table_schema in ('public', '%s') order by 1"
	d.sql("drop table if exists tags, notes, migrations; create table notes (id int, body text); insert into notes values (7, 'precious'); create table migrations (migration text); insert into migrations values ('old')")
	if d.server.Kind == dbserver.Postgres {
		d.sql("alter table notes owner to app; alter table migrations owner to app")
	}
	d.t.Cleanup(func() {
		rows, err := d.server.SQL(context.Background(), d.name, "select body from notes")
		names, also := d.server.SQL(context.Background(), d.name, fmt.Sprintf(tables, d.name))
		if err != nil || also != nil || !slices.Equal(rows, []string{"precious"}) || !slices.Equal(names, []string{"migrations", "notes"}) {
			d.t.Errorf("the configured database has changed: rows %q, tables %q, %v", rows, names, errors.Join(err, also))
		}
	})
}

// others lists the other databases whose names start like this one's.
func (d database) others() []string {
	d.t.Helper()
	names, err := d.server.Databases(d.t.Context())
	must(d.t, err)
	return slices.DeleteFunc(names, func(name string) bool { return name == d.name || !strings.HasPrefix(name, d.name[:len("testing000")]) })
}
