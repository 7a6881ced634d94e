package input

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"probe/internal/base/environ"
)

func TestExamine(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`$a->getenv($b); A::getenv($b); function getenv($a) {} my_getenv($a);`: "",
		"// getenv(a)\n/**\n * $_SERVER\n */":                                  "",
		`getenv('CI') . $_SERVER["HOME"] . $_ENV['A']`:                         "env:CI env:HOME env:A",
		`getenv($name); getenv(); getenv('A'.$b); foreach ($_SERVER as $a)`:    "",
		`request()->server('GITHUB_REF')`:                                      "env:GITHUB_REF",
		`filter_input(INPUT_ENV, $a)`:                                          "variables:all",
		`it('a')->skipOnCI()`:                                                  "variables:all",
	} {
		keys := slices.DeleteFunc(Examine("app/A.php", []byte(source), true).Keys, Key.IsNote)
		if got := strings.Trim(fmt.Sprint(keys), "[]"); got != want {
			t.Errorf("%s gives %q, want %q", source, got, want)
		}
	}
}

func TestExaminePackage(t *testing.T) {
	t.Parallel()
	if got := Examine("vendor/acme/A.php", []byte(`getenv($a);`), false).Keys; got != nil {
		t.Errorf("a package's computed name gives %v", got)
	}
	for source, want := range map[string]bool{
		`stream_wrapper_unregister('file')`: true, `stream_wrapper_restore(self::PROTOCOL)`: true, `stream_wrapper_unregister("s3")`: false,
	} {
		if got := Examine("/vendor/a/b/C.php", []byte(source), false).ReplacesFiles; got != want {
			t.Errorf("%s replaces files: %v, want %v", source, got, want)
		}
	}
}

const autoloadStatic = `class ComposerStaticInitabc123
{
    public static $prefixDirsPsr4 = array (
        'App\\' =>
        array (
            0 => __DIR__ . '/../..' . '/app',
        ),
    );

    public static $classMap = array (
        'App\\Models\\User' => __DIR__ . '/../..' . '/app/Models/User.php',
        'Legacy' => __DIR__ . '/../..' . '/lib/Legacy.php',
    );
}
`

func TestComposerFilesCountByWhatTheyDecide(t *testing.T) {
	t.Parallel()
	const installed = `{"packages":[{"name":"a/a","version":"1.0","dist":{"type":"zip","url":"here","reference":"r1"}},
		{"name":"b/b","version":"dev-main","dist":{"type":"path","reference":"c1"},"extra":{"laravel":1}}]}`
	for _, c := range []struct {
		file, text, old, next string
		matters               bool
	}{
		{"composer/autoload_static.php", autoloadStatic, "abc123", "def456", false},
		{"composer/autoload_static.php", autoloadStatic, "User", "Order", false},
		{"composer/autoload_static.php", autoloadStatic, "/app/Models/User", "/overrides/User", true},
		{"composer/autoload_static.php", autoloadStatic, "Legacy", "Older", true},
		{"composer/autoload_static.php", autoloadStatic, "'/app", "'/src", true},
		{"autoload.php", "return ComposerAutoloaderInitabc::getLoader();", "abc", "def", false},
		{"composer/installed.json", installed, "here", "there", false},
		{"composer/installed.json", installed, "dev-main", "dev-feature", false},
		{"composer/installed.json", installed, "c1", "c2", false},
		{"composer/installed.json", installed, "r1", "r2", true},
		{"composer/installed.json", installed, `"laravel":1`, `"laravel":2`, true},
	} {
		essence := essenceOf(c.file)
		if got := essence([]byte(c.text)) != essence([]byte(strings.ReplaceAll(c.text, c.old, c.next))); got != c.matters {
			t.Errorf("%s: %s to %s matters: %v, want %v", c.file, c.old, c.next, got, c.matters)
		}
	}
}

func TestTextNamesAVariable(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		`getenv('AWS_S3_REGION')`: true, `${AWS_S3_REGION}`: true, `AWS_S3_REGION`: true, `$AWS_S3_REGION`: true,
		`'AWS_'.$name`: true, `"AWS_S3_{$name}"`: true, `sprintf('AWS_%s', $a)`: true, `'AWS_KEY', 'AWS_'`: true,
		`'AWS_S3_REGIONS'`: false, `'MY_AWS_S3_REGION'`: false, `'AWS_S3'`: false, `'AWS_EC2_'`: false, `// AWS_*`: false, `'AWS'`: false, ``: false,
	} {
		if got := names([]byte(text), Variable.Of("AWS_S3_REGION")); got != want {
			t.Errorf("%s names it: %v, want %v", text, got, want)
		}
	}
	if names([]byte(`'_'.$a.'__'`), Variable.Of("__MODE")) {
		t.Error("an underscore alone is no prefix")
	}
}

func TestEnvironment(t *testing.T) {
	t.Parallel()
	env := environ.Env{"APP_KEY=secret", "CI=1", "TERM=xterm", "DEPLOY_ID=7", "PWD=/a", "PROBE_PHP=php", "EMPTY="}
	e := NewEnvironment(HashVariables(env), []string{"DEPLOY_*", "!CI"})
	if want := []string{"APP_KEY", "CI", "EMPTY"}; !slices.Equal(e.Counted, want) {
		t.Errorf("counted %v, want %v", e.Counted, want)
	}
	for name, want := range map[string]bool{"CI": true, "TZ": true, "PGHOST": true, "https_proxy": true, "APP_KEY": false, "LC_TERMINAL": false, "GRADLE_HOME": false} {
		if e.IsUniversal(name) != want {
			t.Errorf("%s counts for every test: %v, want %v", name, !want, want)
		}
	}
	if e.values["EMPTY"] == e.values["UNSET"] || strings.Contains(e.values["APP_KEY"], "secret") {
		t.Errorf("an empty variable is %q, and a secret %q", e.values["EMPTY"], e.values["APP_KEY"])
	}
	if NewEnvironment(HashVariables(env.With("PWD=/b")), nil).All != e.All || NewEnvironment(HashVariables(env.With("TERM=dumb")), nil).All == e.All {
		t.Error("the whole environment must follow TERM, and not PWD")
	}
}

func TestADotenvKeyIsNotNamedByACallThatTheRecorderSees(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		` env('APP_URL')`: false, `\Env::get("APP_URL")`: false, ` env('APP_'.$name)`: false,
		`preg_replace('/^APP_URL=.*/m', 'APP_URL=x', $text)`: false, `putenv('APP_URL=x'); getenv('APP_URL');`: true,
		` getenv('APP_URL')`: true, `$this->env('APP_URL')`: true, ` env('APP_URL') ?? $_ENV['APP_URL']`: true,
	} {
		if names([]byte(text), Dotenv.Of("APP_URL")) != want {
			t.Errorf("%s names APP_URL: %v, want %v", text, !want, want)
		}
	}
}
