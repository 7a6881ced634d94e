package reuse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/suite/catalog"
	"probe/internal/suite/workspace"
)

// Migrated implements input.Boots.
func (b *Boots) Migrated(m input.Migration, key input.Key) string {
	made := b.migrated[m.String()]
	switch {
	case made == nil:
		return ""
	case key.Kind == input.Migrations:
		return made.Digests[input.Migrations.Key()]
	case key.Kind == input.Unmigrated:
		changed := input.Parse(key.Name)
		return strconv.FormatBool(!slices.ContainsFunc(made.Reads, func(read input.Key) bool { return overlap(read, changed) }))
	}
	return cmp.Or(made.Digests[key], input.Absent)
}

// overlap reports whether two variables or config keys are the same, or one is a part of the other.
func overlap(a, b input.Key) bool {
	return a.Kind == b.Kind && (a.Name == "*" || strings.HasPrefix(a.Name+".", b.Name+".") || strings.HasPrefix(b.Name, a.Name+"."))
}

// migrate makes the reference migrations that can spare a test file. Those of an earlier call serve while their inputs hold.
func (r *Records) migrate(dispatcher dispatch.Dispatcher, cat *catalog.Catalog) error {
	var jobs []dispatch.Work
	for name, m := range r.wantedMigrations(cat) {
		if kept := r.Boots.stillKept(name); kept != nil {
			r.Boots.migrated[name] = kept.Migrated
			continue
		}
		LetFilesSettle(r.ws.Began)
		jobs = append(jobs, r.Boots.migrationJob(dispatcher, m))
	}
	if len(jobs) == 0 {
		return nil
	}
	return dispatcher.Dispatch(jobs)
}

// wantedMigrations has, by their text, the migrations of the files whose only hope of a record that holds is that its tables are the same.
func (r *Records) wantedMigrations(cat *catalog.Catalog) map[string]input.Migration {
	if len(r.Cache.Keys(input.Key.IsMigrated)) == 0 {
		return nil
	}
	present := r.present()
	strict := r.Cache.Against(present)
	present.Value = func(key input.Key, was string) string {
		if key.IsMigrated() {
			return was
		}
		return r.Values.StoredSince(key, was)
	}
	hopeful, wanted := r.Cache.Against(present), map[string]input.Migration{}
	for _, file := range cat.Files {
		if _, holds := strict.Holding(file.Path); holds {
			continue
		}
		held, _ := hopeful.Holding(file.Path)
		for fact := range held.Inputs.All() {
			if fact.Key.Kind == input.Migrations {
				m, _ := r.Values.Outdated(fact.Value)
				wanted[m.String()] = m
			}
		}
	}
	return wanted
}

func (b *Boots) migrationJob(dispatcher dispatch.Dispatcher, m input.Migration) dispatch.Work {
	job := workspace.Job{Filtering: workspace.NoFilters, Record: &task.Record{Laravel: true}}
	query := task.BootQuery{Setup: b.ws.Setup(job), Way: m.Way, Migration: &m}
	return dispatch.Inquiry(dispatcher, dispatch.Work{Kind: task.KindBoot, Payload: query}, func(boot task.Boot) error {
		if boot.Migrated == nil || boot.Observed == nil || boot.Observed.ChangedDuringRun != "" {
			return nil
		}
		b.commands.Resolve(boot.Observed)
		b.migrated[m.String()] = boot.Migrated
		b.keep(m.String(), &boot)
		return nil
	})
}
