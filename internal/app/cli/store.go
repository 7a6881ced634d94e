package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"probe/internal/app/term/view"
	"probe/internal/base/fault"
	"probe/internal/base/lockfile"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/protocol/fleet"
	"probe/internal/suite/team"
	"probe/jobs/teamstore"
	"probe/results"
)

const defaultStoreAddress = "127.0.0.1:4223"

// storeFlags are those with which serve hosts a team's store.
type storeFlags struct{ data, listen string }

func (f *storeFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.data, "data", "", "host a team's store, and keep its data in `DIR`")
	cmd.Flags().StringVar(&f.listen, "store-listen", defaultStoreAddress, "with --data, take the store's clients at `HOST:PORT`; beyond loopback, set "+team.PasswordVariable)
}

// hostStore starts a team's store, and returns what stops it.
func (in *invocation) hostStore(flags storeFlags, settings config.Store, cwd string) (stop func(), err error) {
	options, err := in.storeOptions(flags, settings, cwd)
	if err != nil {
		return nil, err
	}
	var lock *lockfile.Lock
	err = os.MkdirAll(options.Dir, 0o700)
	if err == nil {
		lock, err = lockfile.Try(filepath.Join(options.Dir, "serve.lock"))
	}
	if errors.Is(err, lockfile.ErrHeld) {
		return nil, fault.New(fault.Usage, "Another `probe serve` keeps its store in %s. Stop it, or give --data another folder.", flags.data)
	} else if err != nil {
		return nil, fault.New(fault.Usage, "--data is %s, which cannot be used: %v. Give a folder that you can write in.", flags.data, err)
	}
	server, err := teamstore.Serve(options)
	if err != nil {
		lock.Release()
		return nil, fault.New(fault.Broker, "The team's store did not start on %s: %v. Free the port, or give --store-listen another.", flags.listen, err)
	}
	_, _ = fmt.Fprintf(in.stderr, "The team's store listens on %s.\n", server.Address())
	return func() {
		server.Stop()
		lock.Release()
	}, nil
}

func (in *invocation) storeOptions(flags storeFlags, settings config.Store, cwd string) (options teamstore.ServerOptions, err error) {
	writers, err := team.WritersOf(settings)
	if err != nil {
		return options, err
	}
	options.Dir, options.Writers = project.Absolute(flags.data, cwd), slices.Collect(maps.Keys(writers))
	options.Password = strings.TrimSpace(in.env.Get(team.PasswordVariable))
	options.Host, options.Port, err = fleet.SplitAddress(flags.listen)
	switch {
	case err != nil:
		return options, fault.New(fault.Usage, "--store-listen is %q. Give a host and a port, as in 0.0.0.0:4223.", flags.listen)
	case len(writers) == 0:
		return options, fault.New(fault.Usage, "A store needs a writer. Run `probe store_key`, and put the public key in store.writers or PROBE_STORE_WRITERS.")
	case options.Password == "" && !fleet.IsLoopback(options.Host):
		return options, fault.New(fault.NoToken, "A store on %s shows other machines the names of your files and routes. Set %s to a random secret for its readers.", flags.listen, team.PasswordVariable)
	case in.network.Cert == "" && in.network.Key == "":
		return options, nil
	}
	pair, err := tls.LoadX509KeyPair(in.network.Cert, in.network.Key)
	if err != nil {
		return options, fault.New(fault.Usage, "The TLS certificate cannot be used: %v. Give --tls-cert and --tls-key a matching pair of PEM files.", err)
	}
	options.TLS = &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{pair}}
	return options, nil
}

// storeKeyCommand is no tool, so that a secret goes into no agent's context and no daemon's answer.
func (in *invocation) storeKeyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "store_key", Short: "Make a key with which CI can write to a team's store",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fault.New(fault.Usage, "store_key takes no arguments, and got %q.", args[0])
			}
			key, err := teamstore.NewKey()
			if err != nil {
				return err
			}
			in.view = view.StoreKey()
			in.result = &results.Result{Status: results.Passed, Failures: []results.Failure{}, Value: map[string]string{"public": key.Public(), "secret": key.Secret()}}
			return nil
		},
	}
}
