package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"probe/internal/project/tree"
)

var autoloaderName = regexp.MustCompile(`(ComposerAutoloaderInit|ComposerStaticInit|setApcuPrefix\(')[\w+/=]+`)

// essenceOf returns how to hash a file that Composer generates, given its path in vendor/, or nil
// for any other file. These files change with each commit and each new class, and from one install to the next.
func essenceOf(name string) func([]byte) tree.Hash {
	switch name {
	case "autoload.php", "composer/autoload_real.php":
		return func(text []byte) tree.Hash { return tree.HashBytes(autoloaderName.ReplaceAll(text, []byte("$1"))) }
	case "composer/autoload_static.php":
		return autoloadRules
	case "composer/installed.json":
		return installedPackages
	case "composer/installed.php", "composer/autoload_classmap.php":
		// The two above have all that these say of packages and classes.
		return func([]byte) tree.Hash { return tree.Sum() }
	}
	return nil
}

// autoloadRules leaves out each entry of the class map that a PSR-4 rule would find anyway.
func autoloadRules(text []byte) tree.Hash {
	digest, folders := tree.NewDigest(), map[string][]string{}
	var section, prefix string
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if name, starts := strings.CutPrefix(line, "public static "); starts {
			section, _, _ = strings.Cut(name, " ")
		}
		key, place, _ := strings.Cut(line, " =>")
		key, place = strings.ReplaceAll(strings.Trim(key, "'"), `\\`, "/"), strings.TrimSuffix(place, "',")
		switch {
		case section == "$prefixDirsPsr4" && strings.HasPrefix(line, "'"):
			prefix = key
		case section == "$prefixDirsPsr4" && place != "":
			folders[prefix] = append(folders[prefix], place)
		case section == "$classMap" && followsRule(folders, key, place):
			continue
		case strings.Contains(line, "ComposerStaticInit"):
			line = autoloaderName.ReplaceAllString(line, "$1")
		}
		digest.Add(line)
	}
	return digest.Sum()
}

// followsRule reports whether the first folder that PSR-4 tries for the class gives this place.
func followsRule(folders map[string][]string, class, place string) bool {
	for at := len(class); at > 0; {
		at = strings.LastIndexByte(class[:at-1], '/') + 1
		if tried := folders[class[:at]]; len(tried) > 0 {
			return place == strings.TrimSuffix(tried[0], "/")+"/"+class[at:]+".php"
		}
	}
	return false
}

// NamespaceRules is the value of Namespaces, given composer.json.
func NamespaceRules(text []byte) string {
	var manifest struct {
		Autoload struct {
			Rules json.RawMessage `json:"psr-4"`
		}
	}
	var rules bytes.Buffer
	if json.Unmarshal(text, &manifest) != nil || json.Compact(&rules, manifest.Autoload.Rules) != nil {
		return Short(tree.HashBytes(text))
	}
	return Short(tree.HashBytes(rules.Bytes()))
}

// installedPackage is an entry of installed.json.
type installedPackage struct {
	Name, Version   string
	Dist, Source    struct{ Type, Reference string }
	Autoload, Extra json.RawMessage
}

func parseInstalled(text []byte) ([]installedPackage, error) {
	var installed struct{ Packages []installedPackage }
	err := json.Unmarshal(text, &installed)
	return installed.Packages, err
}

// version leaves out where the package came from. One from a path repository has none to speak of,
// since that follows the project's own branch and commit.
func (p installedPackage) version() string {
	const shortReference = 7
	if p.Dist.Type == "path" {
		return "local"
	}
	reference := cmp.Or(p.Dist.Reference, p.Source.Reference)
	return strings.TrimSuffix(p.Version+"@"+reference[:min(len(reference), shortReference)], "@")
}

// PackageVersions reads Composer's installed.json.
func PackageVersions(text []byte) map[string]string {
	packages, _ := parseInstalled(text)
	versions := make(map[string]string, len(packages))
	for _, p := range packages {
		versions[p.Name] = cmp.Or(p.version(), "unversioned")
	}
	return versions
}

func installedPackages(text []byte) tree.Hash {
	packages, err := parseInstalled(text)
	if err != nil {
		return tree.HashBytes(text)
	}
	digest := tree.NewDigest()
	for _, p := range packages {
		var rules bytes.Buffer
		_, _ = json.Compact(&rules, p.Autoload), json.Compact(&rules, p.Extra)
		digest.Add(p.Name, p.version(), rules.String())
	}
	return digest.Sum()
}
