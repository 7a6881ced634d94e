// Package dbserver starts PostgreSQL and MariaDB from Debian's packages, for the tests and the
// benchmarks. A server listens only on a socket in its own folder, and Stop removes all of it.
package dbserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// The drivers, by Laravel's names.
const (
	Postgres = "pgsql"
	MariaDB  = "mysql"
)

// The account of apps. On MariaDB it may use only the databases whose names start with "testing", as under Sail.
const (
	user     = "app"
	password = "secret"
)

// nobody runs PostgreSQL in place of root, which it refuses.
const nobody = 65534

// Server is one running server.
type Server struct {
	Driver string
	dir    string
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start returns once the server answers. One that is not durable does not wait for the disk.
func Start(ctx context.Context, driver string, durable bool) (_ *Server, err error) {
	s := &Server{Driver: driver, exited: make(chan struct{})}
	if s.dir, err = os.MkdirTemp("", "probe-"+driver); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			log, _ := os.ReadFile(s.path("log"))
			err = errors.Join(fmt.Errorf("start %s, which `make setup` installs: %w\n%s", driver, err, log), s.Stop())
		}
	}()
	recipe := s.mariaDB(durable)
	if driver == Postgres {
		if recipe, err = s.postgres(durable); err != nil {
			return nil, err
		}
	}
	if output, err := s.command(ctx, recipe.install, recipe.as).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	if err := s.serve(context.WithoutCancel(ctx), recipe); err != nil {
		return nil, err
	}
	for _, err = s.SQL(ctx, "", "select 1"); err != nil; _, err = s.SQL(ctx, "", "select 1") {
		select {
		case <-s.exited:
			return nil, err
		case <-ctx.Done():
			return nil, err
		case <-time.After(50 * time.Millisecond):
		}
	}
	_, err = s.SQL(ctx, "", recipe.account)
	return s, err
}

// recipe is how one kind of server is made.
type recipe struct {
	install, serve []string
	as             *syscall.Credential
	account        string
}

func (s *Server) postgres(durable bool) (recipe, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		return recipe{}, errors.New("initdb is missing")
	}
	initdb := found[len(found)-1]
	r := recipe{
		install: []string{initdb, "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", s.path("data")},
		serve:   []string{filepath.Join(filepath.Dir(initdb), "postgres"), "-D", s.path("data"), "-k", s.dir, "--listen_addresses=", fmt.Sprintf("--fsync=%t", durable)},
		account: fmt.Sprintf("create role %s login createdb password '%s'", user, password),
	}
	if os.Getuid() != 0 {
		return r, nil
	}
	r.as = &syscall.Credential{Uid: nobody, Gid: nobody}
	return r, os.Chown(s.dir, nobody, nobody)
}

func (s *Server) mariaDB(durable bool) recipe {
	common := []string{"--no-defaults", "--datadir=" + s.path("data"), "--tmpdir=" + s.dir}
	if os.Getuid() == 0 {
		common = append(common, "--user=root")
	}
	if !durable {
		common = append(common, "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--debug-no-sync", "--innodb-file-per-table=0")
	}
	return recipe{
		install: append(append([]string{"mariadb-install-db"}, common...), "--auth-root-authentication-method=normal", "--skip-test-db"),
		serve:   append(append([]string{"/usr/sbin/mariadbd"}, common...), "--skip-networking", "--socket="+s.path("socket")),
		account: fmt.Sprintf("grant all on `testing%%`.* to %s@localhost identified by '%s'", user, password),
	}
}

func (s *Server) serve(ctx context.Context, r recipe) error {
	log, err := os.Create(s.path("log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := s.command(ctx, r.serve, r.as)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd = cmd
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	return nil
}

// Stop ends the server and waits for it.
func (s *Server) Stop() error {
	if s.cmd != nil {
		// The data is not wanted, so each gets its quickest way out.
		_ = s.cmd.Process.Signal(map[string]os.Signal{Postgres: syscall.SIGQUIT, MariaDB: syscall.SIGKILL}[s.Driver])
		<-s.exited
	}
	return os.RemoveAll(s.dir)
}

// SQL runs a statement as the administrator, in a database or in none, and returns the rows.
func (s *Server) SQL(ctx context.Context, database, statement string) ([]string, error) {
	client := []string{"mariadb", "--no-defaults", "--socket=" + s.path("socket"), "--user=root", "--batch", "--skip-column-names", "--database=" + database, "--execute", statement}
	if s.Driver == Postgres {
		client = []string{"psql", "-XAtq", "--host=" + s.dir, "--port=5432", "--username=postgres", "--dbname=" + database, "--command", statement}
	}
	output, err := s.command(ctx, client, nil).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", statement, err, output)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' }), nil
}

// Create makes an empty database that the apps' account may use.
func (s *Server) Create(ctx context.Context, database string) error {
	_, err := s.SQL(ctx, "", "create database "+database+map[string]string{Postgres: " owner " + user}[s.Driver])
	return err
}

// Databases lists them all.
func (s *Server) Databases(ctx context.Context) ([]string, error) {
	return s.SQL(ctx, "", map[string]string{Postgres: "select datname from pg_database order by 1", MariaDB: "show databases"}[s.Driver])
}

// Variables point a Laravel app at a database, as NAME=VALUE pairs.
func (s *Server) Variables(database string) []string {
	place := map[string]string{Postgres: "DB_HOST=" + s.dir, MariaDB: "DB_SOCKET=" + s.path("socket")}[s.Driver]
	return []string{"DB_CONNECTION=" + s.Driver, place, "DB_DATABASE=" + database, "DB_USERNAME=" + user, "DB_PASSWORD=" + password}
}

// URL is a database's DB_URL.
func (s *Server) URL(database string) string {
	place := map[string]string{Postgres: "host=" + s.dir, MariaDB: "unix_socket=" + s.path("socket")}[s.Driver]
	return fmt.Sprintf("%s://%s:%s@localhost/%s?%s", s.Driver, user, password, database, place)
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) command(ctx context.Context, line []string, as *syscall.Credential) *exec.Cmd {
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"PATH=/usr/sbin:/usr/bin:/bin"}, &syscall.SysProcAttr{Credential: as}
	return cmd
}
