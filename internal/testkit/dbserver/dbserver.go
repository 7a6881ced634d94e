// Package dbserver starts PostgreSQL and MariaDB from Debian's packages, and MySQL from conda-forge's, for the
// tests and the benchmarks. A server listens only on a socket in its own folder, and Stop removes all of it.
package dbserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The kinds of server.
const (
	Postgres = "postgres"
	MariaDB  = "mariadb"
	MySQL    = "mysql"
)

// The account of apps. On MariaDB and MySQL it may use only the databases whose names start with "testing", as under Sail.
const (
	user     = "app"
	password = "secret"
)

// nobody runs PostgreSQL in place of root, which it refuses.
const nobody = 65534

// Server is one running server.
type Server struct {
	Kind string
	// Bin is the folder of MySQL's programs. It is empty for the others, which are the system's.
	Bin    string
	dir    string
	cmd    *exec.Cmd
	exited chan struct{}
}

// Options say which server to start.
type Options struct {
	Kind string
	// Bin is the folder of MySQL's programs.
	Bin string
	// Durable makes the server wait for the disk, as it does by default.
	Durable bool
}

// Start returns once the server answers.
func Start(ctx context.Context, options Options) (_ *Server, err error) {
	s := &Server{Kind: options.Kind, Bin: options.Bin, exited: make(chan struct{})}
	s.dir, err = os.MkdirTemp("", "probe-"+s.Kind)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			log, _ := os.ReadFile(s.path("log"))
			err = errors.Join(fmt.Errorf("start %s, which `make setup` installs: %w\n%s", s.Kind, err, log), s.Stop())
		}
	}()
	recipe, err := s.recipe(options.Durable)
	if err != nil {
		return nil, err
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

func (s *Server) recipe(durable bool) (recipe, error) {
	switch s.Kind {
	case Postgres:
		return s.postgres(durable)
	case MySQL:
		return s.mySQL(durable), nil
	default:
		return s.mariaDB(durable), nil
	}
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

// mysqldOptions are those that MariaDB and MySQL share.
func (s *Server) mysqldOptions(durable bool) []string {
	options := []string{"--no-defaults", "--datadir=" + s.path("data"), "--tmpdir=" + s.dir}
	if os.Getuid() == 0 {
		options = append(options, "--user=root")
	}
	if !durable {
		options = append(options, "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--innodb-file-per-table=0")
	}
	return options
}

func (s *Server) mySQL(durable bool) recipe {
	mysqld := append([]string{filepath.Join(s.Bin, "mysqld")}, s.mysqldOptions(durable)...)
	if !durable {
		mysqld = append(mysqld, "--skip-log-bin")
	}
	return recipe{
		install: slices.Concat(mysqld, []string{"--initialize-insecure"}),
		serve:   slices.Concat(mysqld, []string{"--skip-networking", "--mysqlx=off", "--socket=" + s.path("socket")}),
		account: fmt.Sprintf("create user %[1]s@localhost identified by '%[2]s'; grant all on `testing%%`.* to %[1]s@localhost", user, password),
	}
}

func (s *Server) mariaDB(durable bool) recipe {
	common := s.mysqldOptions(durable)
	if !durable {
		common = append(common, "--debug-no-sync")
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
		_ = s.cmd.Process.Signal(byDialect(s, syscall.SIGQUIT, syscall.SIGKILL))
		<-s.exited
	}
	return os.RemoveAll(s.dir)
}

// SQL runs a statement as the administrator, in a database or in none, and returns the rows.
func (s *Server) SQL(ctx context.Context, database, statement string) ([]string, error) {
	client := []string{"mariadb", "--no-defaults", "--socket=" + s.path("socket"), "--user=root", "--batch", "--skip-column-names", "--database=" + database, "--execute", statement}
	switch s.Kind {
	case MySQL:
		client[0] = filepath.Join(s.Bin, "mysql")
	case Postgres:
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
	_, err := s.SQL(ctx, "", "create database "+database+byDialect(s, " owner "+user, ""))
	return err
}

// Databases lists them all.
func (s *Server) Databases(ctx context.Context) ([]string, error) {
	return s.SQL(ctx, "", byDialect(s, "select datname from pg_database order by 1", "show databases"))
}

// Variables point a Laravel app at a database, as NAME=VALUE pairs.
func (s *Server) Variables(database string) []string {
	place := byDialect(s, "DB_HOST="+s.dir, "DB_SOCKET="+s.path("socket"))
	return []string{"DB_CONNECTION=" + s.driver(), place, "DB_DATABASE=" + database, "DB_USERNAME=" + user, "DB_PASSWORD=" + password}
}

// URL is a database's DB_URL.
func (s *Server) URL(database string) string {
	place := byDialect(s, "host="+s.dir, "unix_socket="+s.path("socket"))
	return fmt.Sprintf("%s://%s:%s@localhost/%s?%s", s.driver(), user, password, database, place)
}

// driver is Laravel's name for the server.
func (s *Server) driver() string { return byDialect(s, "pgsql", "mysql") }

// byDialect picks the value for PostgreSQL, or the one for MariaDB and MySQL.
func byDialect[T any](s *Server, postgres, mysql T) T {
	if s.Kind == Postgres {
		return postgres
	}
	return mysql
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) command(ctx context.Context, line []string, as *syscall.Credential) *exec.Cmd {
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"PATH=/usr/sbin:/usr/bin:/bin"}, &syscall.SysProcAttr{Credential: as}
	return cmd
}
