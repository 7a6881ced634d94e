package team

import (
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/workspace"
)

// Revealing names, for each of a draft's passes that spells out a variable's value, that variable.
// A record has hashes in place of values, but a test may put one into the name of an input, as into a URL that it requests.
func Revealing(ws *workspace.Workspace, draft *record.Cache) map[string]string {
	private, telling := ws.InputSources(nil).PrivateValues(), map[record.Fact]string{}
	for fact := range draft.AllFacts() {
		if name := input.RevealedBy(fact.Key, fact.Value, private); name != "" {
			telling[fact] = name
		}
	}
	if len(telling) == 0 {
		return nil
	}
	files := map[string]string{}
	for _, file := range draft.Files() {
		made := draft.Records(file)[0]
		for _, facts := range []record.Facts{made.Inputs, made.Unobserved} {
			for fact := range facts.All() {
				if name := telling[fact]; name != "" && made.Green {
					files[file] = name
				}
			}
		}
	}
	return files
}
