package input

import "strconv"

// Kind is a sort of input. Its number is never stored.
type Kind uint8

// The kinds. Each has one entry in the table below.
const (
	// Unknown is a kind that this build lacks, such as one in a newer Probe's record. It never holds.
	Unknown Kind = iota

	// File is a file's content, Exists only what is at a path, and Listing the names in a folder.
	File
	Exists
	Listing
	// Shape is all of a PHP file but the bodies of its functions, and Body is one of those. See package outline.
	Shape
	Body
	// EarlierBody is a Body that the test entered in an earlier run, and may enter again by chance.
	EarlierBody
	// Signatures is those of a class's ordinary methods, which its Shape leaves out. Methods is the same,
	// for a test that did not list them: a change counts only if the test could have found that method.
	Signatures
	Methods
	// Attribute is a path's mtime, ctime, mode or owner, or whether it is writable. Its name is that word, a space and the path.
	Attribute
	// Link is a symbolic link's target.
	Link
	// Translation is what a language file has under one key. Its name is the path, a tab and the key. See TranslationFact.
	Translation

	// Variable is one environment variable, and AllVariables the whole environment.
	Variable
	AllVariables
	// Dotenv is one key of the .env file that the app boots with, and DotenvFile that it does boot with that file.
	Dotenv
	DotenvFile

	// PHP is the version, the extensions, the settings, or Probe's own part in it.
	PHP
	// Framework is the script of PHPUnit or Pest, with the path of its configuration.
	Framework
	// Packages is the list of what Composer has installed.
	Packages
	// RootPackage is the project's own version, as Composer last noted it.
	RootPackage
	// Namespaces is the PSR-4 rules in composer.json, from which Laravel takes the app's namespace.
	Namespaces
	// ClassMap is all the classes that an authoritative autoloader knows.
	ClassMap
	// Unit is the other test files that are loaded with one.
	Unit
	// DataSets is the files that Pest loads as data sets.
	DataSets

	// Tree is the path and content of every file of the project, Names only their paths, and Vendor the content of every package.
	Tree
	Names
	Vendor
	// Assets is what an extension may open by itself: the content of the files that are not PHP, not
	// inert, not ignored and not left by tests, and the targets of the links.
	Assets
	// Code is the path and content of every PHP and .env file of the project.
	Code

	// Command is the output of a read-only command. Its name is a folder, a tab and the command line.
	Command
	// CommandReads is the files that an entry of selective.commands lists.
	CommandReads

	// The outputs of a Laravel boot. The name "*" stands for all of a kind.
	Config
	Request
	Route
	URL
	Action
	Event
	Provider
	// Effects is what a boot does besides producing its outputs.
	Effects
	// Way is a test case's own way to boot the app, as "Class in file". It has no value.
	Way
	// Unasked is a variable that a test sets before it boots the app, and that no config or routes file reads.
	Unasked

	// What the migrations make. See tables.go. Table is a table or view, and References the foreign keys that point at it.
	Table
	References
	// Migrations is what belongs to no table, such as functions, types and side effects. Its name is a folder of migrations.
	Migrations
	// Unmigrated is a config key or a variable that a test changes before it migrates, and that no migration reads.
	Unmigrated

	// Wrote is a path that the test changed, with the value Created if it was not there before.
	Wrote
	// Unmarked is one of the project's scripts that ran without markers, so that any of its bodies may have been entered.
	Unmarked
	// Asked is a name, in lower case, that the test computed to look for a method.
	Asked
	// Why is the reason for a broad input. See Because.
	Why
	// Stretched is one slow hash of the values of many keys, which its name lists. See witness.go.
	Stretched

	kindCount
)

// class groups the kinds that the recorder and the selection treat alike.
type class uint8

const (
	classOther class = iota
	classPath
	classWide
	classOutput
	classMigrated
	classNote
)

// rank orders the changes to a test's inputs, so that a cause is named before its effects.
// The zero value comes last, and is for what follows from other inputs.
type rank int8

const (
	rankToolchain rank = iota - 3
	rankMachine
	rankPath
)

// definition is all that Probe knows of a kind.
type definition struct {
	// prefix starts the text form. It is stored, so it never changes. single means that no name follows it.
	prefix string
	single bool
	class  class
	rank   rank

	// value reads the present value, which is then kept for the call. With none the value is empty.
	value func(v *Values, key Key) string
	// fromEnvironment takes the place of value for what differs from runner to runner.
	fromEnvironment func(e Environment, name string) string
	// fromBoot gives the value in one way of booting. A record is held against the way that made it.
	fromBoot func(b Boots, way string, key Key) string
	// secret says which values are stretched before they are stored.
	secret func(name string) bool

	// describe names the input in the user's words. With none, its name does.
	describe func(name string) string

	// touchedBy says how a test with this input depends on an edit, or nothing if it does not.
	touchedBy func(edit *Edit, key Key) string
	// followsEdit reports whether a change in the value may be the edit's doing, though the test saw none of its files.
	followsEdit func(edit *Edit, name string) bool
}

// kinds is the table. It is filled in init, because the functions in it look up other kinds.
var kinds [kindCount]definition

func init() {
	kinds = [kindCount]definition{
		File: {
			prefix: "file:", class: classPath, rank: rankPath, value: (*Values).onDisk, secret: isSecretFile,
			touchedBy: pathEdited("loads or reads "),
		},
		Exists: {
			prefix: "exists:", class: classPath, rank: rankPath, value: (*Values).onDisk,
			touchedBy: pathEdited("looks for "),
		},
		Listing: {
			prefix: "list:", class: classPath, rank: rankPath, value: (*Values).onDisk,
			describe: named("the list of files in "), followsEdit: (*Edit).isInFolder,
		},
		Shape: {prefix: "shape:", rank: rankPath, value: (*Values).shape, touchedBy: pathEdited("loads or reads ")},
		Body:  {prefix: "body:", rank: rankPath, value: (*Values).body, describe: describeBody},
		EarlierBody: {
			prefix: "earlier-body:", rank: rankPath, value: (*Values).body,
			describe: func(name string) string { return describeBody(name) + ", which it entered in an earlier run," },
		},
		Signatures: {prefix: "signatures:", rank: rankPath, value: (*Values).signatures, describe: named("the list of methods in ")},
		Methods:    {prefix: "methods:", rank: rankPath, value: (*Values).methods, describe: named("the list of methods in ")},
		Attribute:  {prefix: "attribute:", rank: rankPath, value: (*Values).attribute, describe: describeAttribute, followsEdit: anyEdit},
		Link: {
			prefix: "link:", rank: rankMachine, value: func(v *Values, key Key) string { return v.Links()[key] },
			describe: named("the link "), followsEdit: anyEdit,
		},
		Translation: {
			prefix: "translation:", rank: rankPath, value: (*Values).translation,
			describe: describeTranslation, touchedBy: translationEdited,
		},

		Variable: {
			prefix: "env:", rank: rankMachine, secret: anyName,
			fromEnvironment: func(e Environment, name string) string { return e.values[name] },
			describe:        named("the variable "),
		},
		AllVariables: {
			prefix: "variables:all", single: true, secret: anyName,
			fromEnvironment: func(e Environment, _ string) string { return e.All },
			describe:        called("the environment"),
		},
		Dotenv: {
			prefix: "dotenv:", rank: rankPath, value: (*Values).dotenvKey, secret: anyName,
			describe: named("the .env key "),
		},
		DotenvFile: {
			prefix: "dotenv-file:", rank: rankPath, value: (*Values).dotenvFile,
			describe: named("whether the app boots with "), touchedBy: pathEdited("boots with "), followsEdit: anyEdit,
		},

		PHP: {
			prefix: "php:", rank: rankToolchain, value: func(v *Values, key Key) string { return v.sources.Boots.PHP(key) },
			describe: describePHP,
		},
		Framework: {
			prefix: "runner:", single: true, rank: rankToolchain, value: (*Values).framework,
			describe: called("the test runner"),
		},
		Packages: {
			prefix: "packages:", single: true, rank: rankToolchain, value: (*Values).packageList,
			describe: called("the set of installed packages"),
		},
		RootPackage: {
			prefix: "packages:root", single: true, rank: rankToolchain, value: (*Values).rootPackage,
			describe: called("the root package's version"),
		},
		Namespaces: {
			prefix: "packages:namespaces", single: true, rank: rankToolchain, value: (*Values).namespaces,
			describe: called("autoload.psr-4 in composer.json"), followsEdit: anyEdit,
		},
		ClassMap: {
			prefix: "packages:classes", single: true, rank: rankToolchain, value: (*Values).classMap,
			describe: called("Composer's class map"),
		},
		Unit: {
			prefix: "unit:", value: (*Values).loadedWith,
			describe: named("the set of test files loaded with "),
		},
		DataSets: {
			prefix: "tree:datasets", single: true, value: (*Values).dataSets,
			describe: called("the list of Pest's data set files"), followsEdit: anyEdit,
		},

		Tree: {
			prefix: "tree:", single: true, class: classWide, value: (*Values).wide, secret: anyName,
			describe:  called("the project as a whole"),
			touchedBy: func(*Edit, Key) string { return "runs a subprocess or an extension that may read any file" },
		},
		Names: {
			prefix: "tree:names", single: true, class: classWide, value: (*Values).wide,
			describe: called("the list of the project's files"), followsEdit: anyEdit,
		},
		Vendor: {
			prefix: "tree:vendor", single: true, value: (*Values).packageContents,
			describe: called("the content of the installed packages"),
		},
		Assets: {
			prefix: "tree:assets", single: true, class: classWide, value: (*Values).wide,
			describe: called("the set of the project's files that are not PHP"), touchedBy: assetEdited,
		},
		Code: {
			prefix: "tree:code", single: true,
			value:    func(v *Values, _ Key) string { return Short(v.sources.Snapshot.Code) },
			describe: called("the project's code"),
		},

		Command: {
			prefix: "command:", value: (*Values).commandOutput,
			describe: describeCommand,
		},
		CommandReads: {
			prefix: "tree:reads ", class: classWide, value: (*Values).wide, secret: anyName,
			describe: func(entry string) string { return "what " + entry + " reads" },
		},

		Config: output(definition{
			prefix: "config:", secret: secretConfig.MatchString,
			describe: namedOrAll("the config key ", "the app's configuration"), touchedBy: configEdited,
		}),
		Request:  output(definition{prefix: "request:", describe: describeRequest, touchedBy: routesEdited}),
		Route:    output(definition{prefix: "route:", describe: namedOrAll("the route ", "the list of routes"), touchedBy: routesEdited}),
		URL:      output(definition{prefix: "url:", describe: named("the address of the route "), touchedBy: routesEdited}),
		Action:   output(definition{prefix: "action:", describe: named("the route to "), touchedBy: routesEdited}),
		Event:    output(definition{prefix: "event:", describe: namedOrAll("the list of listeners for ", "the list of listeners")}),
		Provider: output(definition{prefix: "provider:", touchedBy: pathEdited("boots ")}),
		Effects: {
			prefix: "boot:", single: true, fromBoot: func(b Boots, way string, _ Key) string { return b.Effects(way) },
			describe: called("what the app runs or prints as it boots"), followsEdit: anyEdit,
		},
		Way: {prefix: "way:"},
		Unasked: {
			prefix:   "unasked:",
			fromBoot: func(b Boots, way string, key Key) string { return strconv.FormatBool(!b.MayRead(way, key.Name)) },
			describe: named("whether the config and routes read "), followsEdit: anyEdit,
		},

		Table:      migrated(definition{prefix: "table:", secret: anyName, describe: named("the table ")}),
		References: migrated(definition{prefix: "references:", describe: named("the list of foreign keys to the table ")}),
		Migrations: migrated(definition{
			prefix: "migrations:", secret: anyName, value: (*Values).migrationFiles,
			describe: called("a function or type in the database, or a migration with side effects"), touchedBy: migrationEdited,
		}),
		Unmigrated: migrated(definition{
			prefix:   "unmigrated:",
			describe: func(name string) string { return "whether the migrations read " + Parse(name).Describe() },
		}),

		Wrote:    {prefix: "wrote:", class: classNote},
		Unmarked: {prefix: "unmarked:", class: classNote},
		Asked:    {prefix: "asked:", class: classNote},
		Why:      {prefix: "why:", class: classNote},

		Stretched: {prefix: "stretched:", class: classNote},
	}
}

// output completes the entry of something that a boot produces, and that any file may have gone into.
func output(d definition) definition {
	d.class, d.fromBoot, d.followsEdit = classOutput, Boots.Output, anyEdit
	d.value = func(v *Values, key Key) string { return v.sources.Boots.Output("", key) }
	return d
}

// migrated completes the entry of something that the migrations make.
func migrated(d definition) definition {
	d.class, d.followsEdit = classMigrated, anyEdit
	return d
}

func anyName(string) bool { return true }
