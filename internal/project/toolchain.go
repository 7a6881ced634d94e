package project

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/project/place"
)

// Packages is what Composer has installed. Paths are relative to the root where they lie in it.
type Packages struct {
	Vendor, Bin string
	Laravel     bool
}

// PackageList is where Composer lists the packages in a vendor folder.
func PackageList(vendor string) string { return vendor + "/composer/installed.json" }

// Toolchain is how the project runs its tests.
type Toolchain struct {
	Packages
	// Framework is the script of PHPUnit or Pest.
	Framework string
	Pest      bool
}

// Generated lists the folders that hold none of the project's own files.
func (p Packages) Generated() []string {
	folders := []string{p.Vendor, ".probe", ".phpunit.cache"}
	if p.Laravel {
		folders = append(folders, "storage", "bootstrap/cache")
	}
	return folders
}

// Generated lists the same folders and Probe's own, whether or not the packages are installed.
func (p Project) Generated(env environ.Env) []string {
	packages, err := p.Packages(env)
	if err != nil {
		packages = Packages{Vendor: "vendor", Laravel: isFile(p.Path("bootstrap/app.php"))}
	}
	return append(packages.Generated(), p.HomeInside())
}

// VendorElsewhere is the real path of a vendor folder that is a link out of the project, or empty. Composer's
// autoloader then takes the project's own classes from beside that folder too.
func (p Project) VendorElsewhere(vendor string) string {
	target := place.WithoutLinks(p.Path(vendor))
	if target == p.Path(vendor) || Under(target, p.Root) {
		return ""
	}
	return target
}

// PHP finds the PHP binary for a caller in cwd.
func (p Project) PHP(settings config.Config, env environ.Env, cwd string) (string, error) {
	name := cmp.Or(settings.PHP, "php")
	for _, folder := range []string{cwd, p.Root} {
		if path := env.LookPath(name, folder); path != "" {
			return path, nil
		}
	}
	if name == "php" {
		return "", fault.New(fault.NoPHP, "There is no php on PATH. Install PHP 8.2 or later, or name the binary in PROBE_PHP.")
	}
	return "", fault.New(fault.NoPHP, "PHP is set to %s, which is not a program. Fix PROBE_PHP, or php in %s.", name, config.File)
}

// Packages finds the installed packages.
func (p Project) Packages(env environ.Env) (Packages, error) {
	var manifest struct {
		Config json.RawMessage `json:"config"`
	}
	text, err := bounded.Written.ReadFile(p.Path("composer.json"))
	if err == nil {
		err = json.Unmarshal(charset.ToUTF8(text), &manifest)
	}
	if err != nil {
		return Packages{}, fault.New(fault.NoProject, "composer.json cannot be read: %v. Fix it; `composer validate` shows where.", err)
	}
	var dirs struct {
		Vendor string `json:"vendor-dir"`
		Bin    string `json:"bin-dir"`
	}
	// Composer also accepts an empty list here, which sets nothing.
	_ = json.Unmarshal(manifest.Config, &dirs)

	vendor := p.shorten(cmp.Or(env.Get("COMPOSER_VENDOR_DIR"), dirs.Vendor, "vendor"))
	if !isFile(p.Path(vendor + "/autoload.php")) {
		return Packages{}, fault.New(fault.NoVendor, "%s/autoload.php is missing. Run `composer install` in %s.", vendor, p.Root)
	}
	bin := strings.ReplaceAll(cmp.Or(env.Get("COMPOSER_BIN_DIR"), dirs.Bin, "{$vendor-dir}/bin"), "{$vendor-dir}", vendor)
	_, err = os.Stat(p.Path(vendor + "/laravel/framework"))
	return Packages{Vendor: vendor, Bin: p.shorten(bin), Laravel: err == nil && isFile(p.Path("bootstrap/app.php"))}, nil
}

// Toolchain finds the installed packages and the test framework.
func (p Project) Toolchain(settings config.Config, env environ.Env) (Toolchain, error) {
	packages, err := p.Packages(env)
	if err != nil {
		return Toolchain{}, err
	}
	framework, err := p.framework(settings.Framework, packages.Bin)
	if err != nil {
		return Toolchain{}, err
	}
	return Toolchain{Packages: packages, Framework: framework, Pest: strings.Contains(filepath.Base(framework), "pest")}, nil
}

func (p Project) framework(setting, bin string) (string, error) {
	candidates := []string{bin + "/pest", bin + "/phpunit"}
	switch name := strings.ToLower(setting); {
	case name == "pest" || name == "phpunit":
		candidates = []string{bin + "/" + name}
	case name != "":
		candidates = []string{p.shorten(setting)}
	}
	for _, candidate := range candidates {
		if isFile(p.Path(candidate)) {
			return candidate, nil
		}
	}
	if setting != "" {
		return "", fault.New(fault.NoFramework, "The test runner is set to %s, and %s is missing. Install it, or set PROBE_TEST_RUNNER (selective.runner) to pest or phpunit.", setting, candidates[0])
	}
	return "", fault.New(fault.NoFramework, "Neither Pest nor PHPUnit is in %s. Run `composer install` with development packages, or `composer require --dev phpunit/phpunit`.", bin)
}

// shorten makes a path relative to the root if it lies there.
func (p Project) shorten(path string) string {
	absolute := p.Path(path)
	if rel, err := filepath.Rel(p.Root, absolute); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return absolute
}
