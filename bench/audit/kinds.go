package main

import (
	"fmt"
	"slices"
	"strings"
)

// A kind is a sort of fault, and the operators that make it.
type kind struct {
	name string
	// precise kinds are those whose selections must be small.
	precise   bool
	operators []operator
}

// An operator lists every fault of one shape that the app admits. It knows nothing of the tests' coverage or of Probe.
type operator struct {
	name   string
	faults func(files) []fault
}

func kinds() []kind {
	const (
		components = `resources/views/components/`
		pages      = `resources/views/`
		listeners  = `app/Listeners/`
		// shared code is loaded by many more tests than run any one method of it.
		shared = `app/(Models|Providers|Concerns|Traits|Support|Helpers?|Observers|Casts|Repositories|Actions|Livewire|Http/Middleware)/|app/helpers\.php`
	)
	return []kind{
		{"controller", true, in(`app/Http/Controllers/`, codeRules()...)},
		{"service", true, in(`app/(Services|Payments)/`, codeRules()...)},
		{"listener", true, append(in(listeners, codeRules()...), operator{"hear another event", retargetListeners})},
		{"policy", true, in(`app/Policies/`, append(codeRules(), negateReturn())...)},
		{"command", false, in(`app/Console/Commands/`, codeRules()...)},
		{"enum", false, in(`app/Enums/`, append(codeRules(), renameCase())...)},
		{"constant", false, in(`app/`, constantRules()...)},
		{"body", false, in(shared, append(codeRules(), bodyRules()...)...)},
		{"signature", false, in(`app/`, signatureRules()...)},
		{"member", false, memberOperators()},
		{"docblock", false, in(`app/`, commentRules()...)},
		{"view", true, except(components, in(pages, bladeRules()...))},
		{"component", false, slices.Concat(in(components, bladeRules()...), in(`app/View/Components/`, codeRules()...))},
		{"config", true, in(`config/`, changeValue(), changeNumber(), dropEntry())},
		{"route", true, in(`routes/`, dropStatement(), changeString(), dropCall(), changeVerb(), shadowRoute(), redefineRoute())},
		{"translation", true, translationOperators()},
		{"factory", true, in(`database/factories/`, changeString(), changeNumber(), flipBoolean(), dropEntry(), renameMethod())},
		{"migration", false, in(`database/migrations/`, within(upMethod, dropStatement(), changeString(), dropCall(), flipBoolean())...)},
		{"trigger", false, triggers()},
		{"table", false, tableChanges()},
		{"fixture", true, in(`tests/fixtures/`, dataRules()...)},
		{"env", false, envOperators()},
		{"added", false, additions()},
		{"deleted", false, deletions()},
		{"renamed", false, renames()},
	}
}

// kindsNamed takes a list with commas, or "" for all.
func kindsNamed(list string) ([]kind, error) {
	if list == "" {
		return kinds(), nil
	}
	names := strings.Split(list, ",")
	named := slices.DeleteFunc(kinds(), func(k kind) bool { return !slices.Contains(names, k.name) })
	if len(named) != len(names) {
		return nil, fmt.Errorf("-kinds is %s: name each once, as the report does", list)
	}
	return named, nil
}

// faults labels what an operator of this kind makes.
func (k kind) faults(op operator, app files) []fault {
	faults := op.faults(app)
	for i := range faults {
		faults[i].kind, faults[i].operator = k.name, op.name
	}
	return faults
}

// findFault looks among all faults of all kinds, whatever the seed.
func findFault(app files, id string) (fault, bool) {
	for _, k := range kinds() {
		for _, f := range k.deal(app, 0) {
			if f.id() == id {
				return f, true
			}
		}
	}
	return fault{}, false
}
