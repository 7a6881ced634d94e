package event

// Census is among the last words of a job that may have run on the standby.
type Census struct {
	Header
	// Classes has, by name, the packages' classes that it had to load itself.
	Classes map[string]PackageClass `json:"classes"`
	// Scripts are those that it loaded, apart from the packages'.
	Scripts []string `json:"scripts"`
	// PackageScripts are the packages' scripts that it had to load itself.
	PackageScripts []string `json:"package_scripts"`
	// Temporary is the folder in which it makes temporary files.
	Temporary string `json:"temporary"`
	// MayOverride means that the project may load classes of its own in place of the packages'.
	MayOverride bool `json:"may_override"`
}

// PackageClass is a class, interface, trait or enum as a fork has loaded it.
type PackageClass struct {
	File string `json:"file"`
	// Needs has its parent, interfaces and traits, apart from PHP's own.
	Needs []string `json:"needs,omitempty"`
	// Hooks has its hooked methods, and whether each must exist.
	Hooks map[string]bool `json:"hooks,omitempty"`
}
