package main

import (
	"fmt"
	"regexp"
	"strings"
)

// memberOperators add a member that no code of the app names, and that PHP or Laravel finds by itself.
func memberOperators() []operator {
	const (
		models = `app/Models/`
		throw  = ` { throw new \LogicException('Fault.'); }`
		column = `(?s)(?:\$fillable =|function casts\(|\$casts =).*?\]`
	)
	return []operator{
		perName("add an accessor", models, column, func(name string) string {
			return "public function get" + studly(name) + "Attribute() { return null; }"
		}),
		perName("add a mutator", models, column, func(name string) string {
			return "public function set" + studly(name) + "Attribute($value) {}"
		}),
		member("add an attribute method", models, `protected function unused(): \Illuminate\Database\Eloquent\Casts\Attribute`+throw),
		member("add a boot method", models, `public static function bootHasTimestamps() { static::addGlobalScope(fn ($query) => $query->whereRaw('0')); }`),
		member("add an initialiser", models, `public function initializeHasTimestamps()`+throw),
		member("add a scope over a query's method", models, `public function scopeOrderBy()`+throw, `public function scopeExists()`+throw),
		member("override a model's method", models,
			`public function getRouteKeyName() { return 'created_at'; }`, `public function getHidden() { return ['id', 'name']; }`, `public function delete()`+throw),
		member("add a method that clashes", models, `public function touch(int $times): int { return $times; }`),
		member("add a property", models, `protected $with = ['absent'];`, `public $timestamps = false;`, `public $id = 0;`),
		member("add a constant", models, `const UPDATED_AT = 'absent';`, `const BROKEN = \Absent::VALUE;`),
		member("add a request's hook", `app/Http/Requests/`, `public function authorize() { return false; }`, `public function withValidator()`+throw),
		member("add a policy's hook", `app/Policies/`, `public function before() { return false; }`),
		member("add a controller's hook", `app/Http/Controllers/`, `public function callAction($method, $parameters)`+throw),
		member("add a middleware's hook", `app/Http/Middleware/`, `public function terminate()`+throw),
		member("add an observer's hook", `app/Observers/`, `public function saving() { return false; }`),
		member("add a notification's hook", `app/Notifications/`, `public function shouldSend() { return false; }`),
		member("add a job's hook", `app/Jobs/`, `public function middleware()`+throw),
		member("add a component's hook", `app/(View/Components|Livewire)/`, `public function shouldRender() { return false; }`, `public function rendering()`+throw),
		member("add a constructor", `app/`, `public function __construct()`+throw),
		member("add a case", `app/Enums/`, `case Added = 'added';`),
		perName("add a case with a taken value", `app/Enums/`, `case \w+ = '\w+';`, func(value string) string { return "case Added = '" + value + "';" }),
		perName("add a computed handler", `app/`, `const EVENTS = .*`, func(event string) string { return "public function on" + studly(event) + "()" + throw }),
	}
}

var (
	declaresClass = regexp.MustCompile(`(?m)^(?:\w+ )*(?:class|enum|trait) \w`)
	// memberName is how a member's declaration starts.
	memberName = regexp.MustCompile(`function \w+\(|(?:const|case) \w+ |\$\w+ =`)
	quotedName = regexp.MustCompile(`'(\w+)'`)
)

// member adds each of the members to each class in the paths.
func member(name, paths string, members ...string) operator {
	return addingMembers(name, paths, func(string) []string { return members })
}

// perName adds a member for each quoted name in a region of the class.
func perName(name, paths, region string, build func(name string) string) operator {
	regions := regexp.MustCompile(region)
	return addingMembers(name, paths, func(source string) (members []string) {
		for _, quoted := range quotedName.FindAllStringSubmatch(strings.Join(regions.FindAllString(source, -1), " "), -1) {
			members = append(members, build(quoted[1]))
		}
		return members
	})
}

// addingMembers leaves out a member that the class has, which would only be a fatal error.
func addingMembers(name, paths string, membersFor func(source string) []string) operator {
	return operator{name, func(app files) []fault {
		var faults []fault
		for _, path := range app.matching(paths) {
			source := app[path]
			end := strings.LastIndex(source, "}")
			if end < 0 || !declaresClass.MatchString(source) {
				continue
			}
			for _, text := range membersFor(source) {
				if !strings.Contains(source, memberName.FindString(text)) {
					faults = append(faults, fault{what: fmt.Sprintf("%s: add %s", path, text), write: files{path: source[:end] + "    " + text + "\n" + source[end:]}})
				}
			}
		}
		return faults
	}}
}
