package graph_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"probe/graph"
	"probe/internal/testkit/stacks"
)

// largeProject gives generate 20,000 source files and 3,000 tests.
const largeProject = 1000

// generate returns the sources and routes of an application of many modules,
// each with 20 source files and 3 tests. A module uses an earlier one, so a
// change in the first has a wide reach.
func generate(modules int) (map[string]string, []graph.Route) {
	sources := map[string]string{}
	var routes []graph.Route
	for m := range modules {
		head := fmt.Sprintf("use App\\Models\\{Item%d as Item, Item%d as Owner};\nuse Illuminate\\Support\\Facades\\DB;\n", m, m/8)
		sources[fmt.Sprintf("app/Models/Item%d.php", m)] = fmt.Sprintf(
			`<?php namespace App\Models; class Item%d extends Model { function owner() { return $this->belongsTo(Item%d::class); } }`, m, m/8)
		sources[fmt.Sprintf("resources/views/item%d/show.blade.php", m)] = "<h1>{{ $item->name }}</h1>"
		sources[fmt.Sprintf("app/Http/Item%dController.php", m)] = fmt.Sprintf(
			`<?php namespace App\Http; %s class Item%[2]dController { function show(\App\M%[2]d\Step0 $s) { return view('item%[2]d.show'); } }`, head, m)
		for step := range 17 {
			sources[fmt.Sprintf("app/M%d/Step%d.php", m, step)] = fmt.Sprintf("<?php\nnamespace App\\M%d;\n%s\nclass Step%d\n{\n%s}\n",
				m, head, step, methods(step, `public function run%[1]d(Item $item, Step%[1]d $next): Owner`,
					`return DB::transaction(fn () => $next->apply($item->refresh(), ['field_%d' => now(), 'state' => 'done']));`))
		}
		for test := range 3 {
			sources[fmt.Sprintf("tests/M%d/Case%dTest.php", m, test)] = fmt.Sprintf("<?php\nnamespace Tests\\M%d;\n%s\nclass Case%dTest extends TestCase\n{\n%s}\n",
				m, head, test, methods(test, `public function test_page_%d(): void`,
					fmt.Sprintf(`$this->get("/items%d/{$id}/page%%d")->assertOk()->assertSee(Item::factory()->create()->name);`, m)))
			routes = append(routes, graph.Route{
				Name: fmt.Sprintf("items%d.page%d", m, test), URI: fmt.Sprintf("items%d/{item}/page%d", m, test),
				Classes: []string{fmt.Sprintf(`App\Http\Item%dController`, m), `Illuminate\Session\Middleware\StartSession`},
			})
		}
	}
	return sources, routes
}

func methods(first int, signature, body string) string {
	var text strings.Builder
	for i := first; i < first+10; i++ {
		fmt.Fprintf(&text, "    %s\n    {\n        %s\n    }\n\n", fmt.Sprintf(signature, i), fmt.Sprintf(body, i))
	}
	return text.String()
}

func scanAll(sources map[string]string) graph.Project {
	project := graph.Project{Files: map[string]*graph.Facts{}, Laravel: true}
	for path, src := range sources {
		project.Files[path] = graph.Scan(path, []byte(src))
		if strings.HasSuffix(path, "Test.php") {
			project.Tests = append(project.Tests, path)
		}
	}
	return project
}

func benchmarkScan(b *testing.B, sources map[string][]byte) {
	size := 0
	for _, src := range sources {
		size += len(src)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for path, src := range sources {
			graph.Scan(path, src)
		}
	}
}

func BenchmarkScanLaravel(b *testing.B) {
	sources := map[string][]byte{}
	root := os.DirFS(filepath.Join(stacks.Cache(b), "stacks/forky/packages/laravel/src"))
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && graph.Wants(path) {
			sources[path], err = fs.ReadFile(root, path)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	benchmarkScan(b, sources)
}

// The generated code has no comments, which are the fastest part of real code to scan.
func BenchmarkScanDense(b *testing.B) {
	generated, _ := generate(largeProject / 10)
	sources := map[string][]byte{}
	for path, src := range generated {
		sources[path] = []byte(src)
	}
	benchmarkScan(b, sources)
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

func BenchmarkNew(b *testing.B) {
	for _, modules := range []int{largeProject / 10, largeProject} {
		b.Run(fmt.Sprint(modules*20), func(b *testing.B) {
			sources, _ := generate(modules)
			before := liveHeap()
			project := scanAll(sources)
			var g *graph.Graph
			for b.Loop() {
				g = graph.New(project)
			}
			b.ReportMetric(liveHeap()-before, "MB-kept")
			runtime.KeepAlive([]any{sources, project, g})
		})
	}
}

func BenchmarkSelect(b *testing.B) {
	sources, routes := generate(largeProject)
	g := graph.New(scanAll(sources))
	for name, path := range map[string]string{"narrow": "app/M500/Step3.php", "wide": "app/Models/Item0.php"} {
		b.Run(name, func(b *testing.B) {
			var selection graph.Selection
			for b.Loop() {
				selection = g.Select(graph.Change{Paths: []string{path}, Routes: routes, Depth: 4})
			}
			b.ReportMetric(float64(len(selection.Tests)), "tests")
		})
	}
}
