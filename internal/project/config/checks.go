package config

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// The engines of probe_browser. Playwright stands for Chromium.
const (
	AutoEngine = "auto"
	Chromium   = "chromium"
	Playwright = "playwright"
	Lightpanda = "lightpanda"
)

// MaxCases bounds a property's cases.
const MaxCases = 100_000

var (
	phpName    = regexp.MustCompile(`^\\?[\pL_][\pL\d_]*(\\[\pL_][\pL\d_]*)*(\\|\\\*|\(\))?$`)
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	level      = regexp.MustCompile(`^(\d|10|max)$`)
)

// Checks is the settings of the checks. Each Timeout is 0 for no limit, and each empty program is searched for.
type Checks struct {
	Property struct {
		Cases   int
		Timeout time.Duration
	}
	Rules  []Rule
	Static struct {
		Binary, Level, MemoryLimit string
		Timeout                    time.Duration
	}
	Types struct {
		Binary, Project string
		Timeout         time.Duration
	}
	Contract struct {
		Spec, Auth string
		Headers    map[string]string
		Limit      int
		Timeout    time.Duration
	}
	Browser struct {
		Engine, BaseURL                  string
		Chromium, Playwright, Lightpanda string
		Persistent                       bool
		Timeout                          time.Duration
	}
	Formal struct {
		Alloy, TLA, Dafny, Lean string
		Timeout                 time.Duration
	}
}

// Rule forbids names in some files.
type Rule struct {
	Paths, Except, Forbidden []string
	// Line is where the file declares it.
	Line int
}

// Engines lists the values of Browser.Engine.
func Engines() []string { return []string{AutoEngine, Chromium, Playwright, Lightpanda} }

// IsLevel reports whether PHPStan has such a level.
func IsLevel(text string) bool { return level.MatchString(text) }

func (c *Checks) settings() []Setting {
	return []Setting{
		{"property.cases", "PROBE_PROPERTY_CASES", 20, number(&c.Property.Cases, 1, MaxCases)},
		{"property.timeout_ms", "PROBE_PROPERTY_TIMEOUT_MS", 120000, millis(&c.Property.Timeout)},
		{"architecture.rules", "", []any{}, section(c.readRules)},
		{"static.binary", "PROBE_PHPSTAN", "", text(&c.Static.Binary)},
		{"static.level", "PROBE_PHPSTAN_LEVEL", 5, value(c.setLevel)},
		{"static.memory_limit", "PROBE_PHPSTAN_MEMORY_LIMIT", "", scalar(&c.Static.MemoryLimit)},
		{"static.timeout_ms", "PROBE_PHPSTAN_TIMEOUT_MS", 540000, millis(&c.Static.Timeout)},
		{"types.binary", "PROBE_TSC", "", text(&c.Types.Binary)},
		{"types.project", "PROBE_TSCONFIG", "tsconfig.json", text(&c.Types.Project)},
		{"types.timeout_ms", "PROBE_TSC_TIMEOUT_MS", 300000, millis(&c.Types.Timeout)},
		{"contract.spec", "PROBE_OPENAPI", "", text(&c.Contract.Spec)},
		{"contract.auth", "PROBE_CONTRACT_AUTH", "", scalar(&c.Contract.Auth)},
		{"contract.headers", "", map[string]any{}, section(c.readHeaders)},
		{"contract.limit", "PROBE_CONTRACT_LIMIT", 10, number(&c.Contract.Limit, 1, 1_000_000)},
		{"contract.timeout_ms", "PROBE_CONTRACT_TIMEOUT_MS", 120000, millis(&c.Contract.Timeout)},
		{"browser.engine", "PROBE_BROWSER", AutoEngine, choice(&c.Browser.Engine, Engines()...)},
		{"browser.base_url", "PROBE_BASE_URL", "", text(&c.Browser.BaseURL)},
		{"browser.chromium", "PROBE_CHROMIUM", "", text(&c.Browser.Chromium)},
		{"browser.playwright", "PROBE_PLAYWRIGHT", "", text(&c.Browser.Playwright)},
		{"browser.lightpanda", "PROBE_LIGHTPANDA", "lightpanda", text(&c.Browser.Lightpanda)},
		{"browser.persistent", "PROBE_BROWSER_PERSISTENT", true, toggle(&c.Browser.Persistent)},
		{"browser.timeout_ms", "PROBE_BROWSER_TIMEOUT_MS", 8000, millis(&c.Browser.Timeout)},
		{"formal.alloy", "PROBE_ALLOY", "alloy", text(&c.Formal.Alloy)},
		{"formal.tla", "PROBE_TLA", "tlc", text(&c.Formal.TLA)},
		{"formal.dafny", "PROBE_DAFNY", "dafny", text(&c.Formal.Dafny)},
		{"formal.lean", "PROBE_LEAN", "lean", text(&c.Formal.Lean)},
		{"formal.timeout_ms", "PROBE_FORMAL_TIMEOUT_MS", 120000, millis(&c.Formal.Timeout)},
	}
}

func (c *Checks) setLevel(given any) error {
	c.Static.Level = word(given)
	if !IsLevel(c.Static.Level) {
		return errors.New("a number from 0 to 10, or max")
	}
	return nil
}

func (c *Checks) readRules(r *Reader, node *yaml.Node) {
	for _, item := range r.Items(node, "architecture.rules") {
		fields := r.Fields(item, "a rule", "path", "forbid_use", "except")
		rule := Rule{Paths: r.Texts(fields["path"], "path"), Except: r.Texts(fields["except"], "except"), Line: item.Line}
		for _, name := range r.OneOrMore(fields["forbid_use"]) {
			// Doubled backslashes are a habit from PHP's strings.
			spelled := strings.ReplaceAll(strings.TrimSpace(r.Text(name, "forbid_use")), `\\`, `\`)
			rule.Forbidden = append(rule.Forbidden, spelled)
			if !phpName.MatchString(spelled) {
				r.Refuse(name, "forbid_use has %q, which is no name of a class, function or namespace. Write one in single quotes, as in 'App\\Models'.", spelled)
			}
		}
		c.Rules = append(c.Rules, rule)
		if len(rule.Paths) == 0 || len(rule.Forbidden) == 0 {
			r.Refuse(item, "a rule needs both a path and forbid_use.")
		}
	}
}

func (c *Checks) readHeaders(r *Reader, node *yaml.Node) {
	c.Contract.Headers = map[string]string{}
	for _, entry := range r.Entries(node, "contract.headers") {
		c.Contract.Headers[entry.Key.Value] = r.Text(entry.Value, entry.Key.Value)
		if !headerName.MatchString(entry.Key.Value) {
			r.Refuse(entry.Key, "%q is not the name of a header.", entry.Key.Value)
		}
	}
}
