// Package input names what a test can depend on, and reads its present value.
//
// A key is a kind, a colon and a name. A value is short text that is equal whenever the input is,
// in any checkout: paths are relative to the project, and content is hashed.
package input

import (
	"fmt"
	"slices"
	"strings"
)

// The kinds of key that take a name.
const (
	// File is a file's content, Exists only what kind of thing is at a path, and Listing the names in a folder.
	File    = "file:"
	Exists  = "exists:"
	Listing = "list:"
	// Wrote is a path that the test changed, with the value Created if it was not there before. Why is a wide key, a space, and the reason for it.
	Wrote = "wrote:"
	Why   = "why:"
	// Link is a symbolic link's target.
	Link = "link:"
	// Variable is one environment variable.
	Variable = "env:"
	// PHP is the version, the extensions, the settings, or Probe's own part in it.
	PHP = "php:"
	// Unit is the other test files that are loaded with one.
	Unit = "unit:"

	// Command is the output of a read-only command. Its name is a folder, a tab and the command line.
	Command = "command:"
	// CommandReads is the files that an entry of selective.commands lists.
	CommandReads = "tree:reads "
	// Way is a test case's own way to boot the app, as "Class in file". It has no value.
	Way = "way:"
	// Unasked is a variable that a test sets before it boots the app, and that no config or routes file reads.
	Unasked = "unasked:"
	// The outputs of a Laravel boot.
	Config   = "config:"
	Request  = "request:"
	Route    = "route:"
	URL      = "url:"
	Action   = "action:"
	Event    = "event:"
	Provider = "provider:"
)

// The keys that stand alone.
const (
	Runner   = "runner:"
	Packages = "packages:"
	// Namespaces is the PSR-4 rules in composer.json, from which Laravel takes the app's namespace.
	Namespaces = "packages:namespaces"
	// ClassMap is all the classes that an authoritative autoloader knows.
	ClassMap = "packages:classes"
	// AllVariables is the whole environment.
	AllVariables = "variables:all"
	// Names is the path of every file of the project, Tree their content too, and Vendor that of every package.
	Names  = "tree:names"
	Tree   = "tree:"
	Vendor = "tree:vendor"
	// Assets is what an extension may open by itself: the content of the files that are not PHP, not
	// inert, not ignored and not left by tests, and the targets of the links.
	Assets = "tree:assets"
	// DataSets is the files that Pest loads as data sets.
	DataSets = "tree:datasets"
	// Effects is what a boot does besides producing its outputs.
	Effects = "boot:"
)

// The values of a path that is no readable file. Present is that of Exists for a file.
const (
	Absent  = "absent"
	Folder  = "dir"
	Special = "special"
	Present = "file"
)

// Created is the value of Wrote for a path that the test made.
const Created = "created"

// Split returns a key's kind, with its colon, and its name.
func Split(key string) (kind, name string) {
	at := strings.IndexByte(key, ':') + 1
	return key[:at], key[at:]
}

// IsOutput reports whether a boot answers the key.
func IsOutput(key string) bool {
	kind, _ := Split(key)
	return slices.Contains([]string{Config, Request, Route, URL, Action, Event, Provider}, kind)
}

// IsManifest reports whether the path is one of the PHP files that Laravel derives from others, and makes again when they are gone.
func IsManifest(name string) bool { return strings.HasPrefix(name, "bootstrap/cache/") }

// AlwaysHolds reports whether the key is a note, and no input.
func AlwaysHolds(key string) bool {
	return strings.HasPrefix(key, Wrote) || strings.HasPrefix(key, Why)
}

// OnDisk reports whether a Disk answers the key.
func OnDisk(key string) bool {
	kind, _ := Split(key)
	return kind == File || kind == Exists || kind == Listing
}

// Change is an input whose value is not the recorded one.
type Change struct{ Key, Was, Is string }

// String completes the sentence "it runs because …".
func (c Change) String() string {
	kind, name := Split(c.Key)
	switch {
	case (kind == File || kind == Exists) && c.Is == Absent:
		return name + " was removed"
	case kind == Exists && c.Was == Absent:
		return name + " was added"
	case kind == Variable && c.Is == "":
		return "the variable " + name + " is no longer set"
	case kind == Variable && c.Was == "":
		return "the variable " + name + " is now set"
	case c.Key == PHP+"extensions" || c.Key == Effects:
		return fmt.Sprintf("%s changed (%s)", Describe(c.Key), c.words())
	case c.Key == PHP+"version" && c.Is != "":
		return fmt.Sprintf("PHP changed from %s to %s", c.Was, c.Is)
	}
	return Describe(c.Key) + " changed"
}

// words lists the first few words that only one of the values has.
func (c Change) words() string {
	const most = 3
	was, is := strings.Fields(c.Was), strings.Fields(c.Is)
	differing := slices.DeleteFunc(slices.Concat(is, was), func(word string) bool { return slices.Contains(was, word) && slices.Contains(is, word) })
	if len(differing) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(differing[:most], ", "), len(differing)-most)
	}
	return strings.Join(differing, ", ")
}

// Describe names an input in the user's words.
func Describe(key string) string {
	if whole, known := map[string]string{
		Runner: "the test runner", Packages: "the set of installed packages", AllVariables: "the environment",
		Names: "the list of the project's files", Tree: "the project as a whole", Vendor: "the content of the installed packages",
		Namespaces: "autoload.psr-4 in composer.json", Assets: "the set of the project's files that are not PHP",
		ClassMap: "Composer's class map", DataSets: "the list of Pest's data set files", Effects: "what the app runs or prints as it boots",
		PHP + "version": "PHP", PHP + "extensions": "the set of PHP's extensions", PHP + "settings": "PHP's configuration", PHP + "probe": "Probe's version",
		Config + "*": "the app's configuration", Route + "*": "the list of routes", Event + "*": "the list of listeners",
	}[key]; known {
		return whole
	}
	kind, name := Split(key)
	if entry, is := strings.CutPrefix(key, CommandReads); is {
		return "what " + entry + " reads"
	}
	if kind == Command {
		_, line, _ := strings.Cut(name, "\t")
		return "the output of `" + line + "`"
	}
	if kind == Request {
		method, rest, _ := strings.Cut(name, " ")
		_, path, _ := strings.Cut(rest, " ")
		return "the route for " + method + " " + path
	}
	return map[string]string{
		Listing: "the list of files in ", Link: "the link ", Unasked: "whether the config and routes read ", Variable: "the variable ", Unit: "the set of test files loaded with ", Config: "the config key ",
		Route: "the route ", URL: "the address of the route ", Action: "the route to ", Event: "the list of listeners for ",
	}[kind] + strings.TrimSuffix(name, ".")
}
