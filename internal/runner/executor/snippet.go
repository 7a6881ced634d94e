package executor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
)

// snippetPrimer is the key of the booted app among a worker's primers.
const snippetPrimer = "snippet"

// phpSnippet is the request that the PHP side reads. Without a primer, PHP boots the app for it.
type phpSnippet struct {
	task.Snippet
	Task     string    `json:"task"`
	Root     string    `json:"root"`
	Packages tree.Hash `json:"packages"`
	// Prime has the process boot the app and wait, in place of running the code.
	Prime bool `json:"prime,omitempty"`
	// Scripts are for the primer to load before it forks.
	Scripts []string `json:"scripts,omitempty"`
}

// snippet runs code once at most, since it may have effects that no transaction undoes.
func (j job) snippet(request task.Snippet) error {
	change, outdated := j.booted.outdated(j.project, request, j.caller.Env)
	for tries := 1; ; tries++ {
		if outdated || !j.worker.HasPrimer(snippetPrimer) {
			if failed, err := j.bootForSnippets(request); err != nil || failed != nil {
				return failed.report(err)
			}
		}
		e, err := j.evaluate(phpSnippet{Snippet: request, Scripts: j.booted.unshared}, change)
		if !errors.Is(err, worker.ErrAgain) || e.started || tries == workerTries {
			return e.report(err)
		}
	}
}

// bootForSnippets leaves a primer waiting if PHP can fork. It returns the evaluation of a boot that failed.
func (j job) bootForSnippets(request task.Snippet) (*evaluation, error) {
	j.worker.EndPrimer()
	j.booted = booted{}
	// A view's compiled form also depends on the directives and components that the app registers.
	if err := errors.Join(os.RemoveAll(j.views()), os.MkdirAll(j.views(), 0o700)); err != nil {
		return nil, viewsError(err)
	}
	priming := phpSnippet{Snippet: request, Prime: true}
	runtime, err := j.worker.Start(j.ctx, j.snippetSpec(request.App))
	if err == nil {
		priming.Preload, err = preloaded(j.project, request.Preload)
	}
	if err != nil || !request.Fork || !runtime.CanFork {
		return nil, err
	}
	e, err := j.evaluate(priming, "")
	if errors.Is(err, worker.ErrAgain) {
		e, err = j.evaluate(priming, "")
	}
	if err != nil || !e.exit.Primed {
		return e, err
	}
	j.booted = booted{app: request.App, env: j.caller.Env, read: e.raw.Variables, files: map[string]tree.Signature{}, migrateError: e.migrateError}
	j.booted.watchBoot(j.project, e.raw, e.began)
	j.worker.PrimerHolds(e.raw.Included)
	return nil, nil
}

// evaluate has PHP act on one request. A value is passed on as soon as it comes, ahead of the process's end.
func (j job) evaluate(request phpSnippet, recycled string) (*evaluation, error) {
	primed := j.worker.HasPrimer(snippetPrimer)
	request.Task, request.Root = task.KindSnippet, j.project.Root
	if !primed {
		request.Packages = tree.HashFile(j.project.Path(project.PackageList(request.Vendor)))
	}
	ctx, cancel := context.WithCancelCause(j.ctx)
	defer cancel(nil)
	e := newEvaluation(j, request.Snippet, cancel)
	e.result = task.Evaluated{Recycled: recycled, Forked: primed}
	e.migrateError, e.began = j.booted.migrateError, time.Now()
	if primed {
		j.booted.served, j.booted.unshared = j.booted.served+1, nil
	}
	e.limitTo(request.BootTimeout)
	defer e.limitTo(0)

	exit, err := j.worker.Run(ctx, worker.Request{
		Spec: j.snippetSpec(request.App), Job: request, Umask: j.caller.Umask, Prepared: j.preparedDir(),
		Vendor: j.project.Path(request.Vendor), Handle: e.receive, Primer: snippetPrimer,
	})
	if errors.Is(context.Cause(ctx), errTimedOut) && !exit.Primed {
		exit.TimedOut, err = true, nil
	}
	e.end(e.began, exit)
	j.keepImages(e.images, e.began)
	return e, err
}

// noteLoaded makes the scripts that a snippet loaded a part of the booted app.
func (j job) noteLoaded(began time.Time, scripts []string) {
	b, vendor := &j.booted, j.project.Path(j.booted.app.Vendor)
	for _, script := range scripts {
		inPackage := project.Under(script, vendor)
		if inPackage {
			b.unshared = append(b.unshared, script)
		}
		if inPackage || (strings.HasPrefix(script, j.project.Root+"/") && !project.Under(script, j.project.Path("storage"))) {
			b.watch(began, script)
		}
	}
}

func (j job) snippetSpec(app task.App) worker.Spec {
	variables := j.appVariables()
	if app.Database == config.TestDatabase {
		variables = append(variables, j.testVariables()...)
	}
	return worker.Spec{PHP: j.caller.PHP, Fork: app.Fork, Opcache: app.Opcache, Env: j.caller.Env.With(variables...)}
}

// preloaded lists the PHP files that the patterns name. A folder stands for all that are under it.
func preloaded(p project.Project, patterns []string) ([]string, error) {
	var scripts []string
	for _, pattern := range patterns {
		before := len(scripts)
		base, rest := p.Root, filepath.Clean(pattern)
		if filepath.IsAbs(rest) {
			base, rest = "/", rest[1:]
		}
		if info, err := os.Stat(filepath.Join(base, rest)); err == nil && info.IsDir() {
			rest = filepath.Join(rest, "**/*.php")
		}
		_ = doublestar.GlobWalk(os.DirFS(base), rest, func(path string, _ fs.DirEntry) error {
			scripts = append(scripts, filepath.Join(base, path))
			return nil
		}, doublestar.WithFilesOnly())
		if len(scripts) == before {
			return nil, fault.New("config", "preload names %s, which matches no file. Fix it or remove it.", pattern)
		}
	}
	return scripts, nil
}
