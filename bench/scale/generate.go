package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"text/template"

	"probe/bench/internal/harness"
)

// The project is a modular monolith. A module has four entities of five classes each, and three test
// files. Each service calls one in an earlier module of its own domain, and all rest on a shared kernel.
const (
	sourcesPerModule = 20
	modulesPerDomain = 10
	minModules       = 2
)

//go:embed templates
var templates embed.FS

// An entity is what a template is filled with.
type entity struct {
	Module string // its namespace below App
	Name   string
	Fields []string
	Peer   *entity // the entity whose service this one's calls, if any
}

func entitiesOf(module int) []entity {
	nouns := []string{"Invoice", "Shipment", "Customer", "Contract", "Payment", "Ticket", "Voucher", "Account", "Booking"}
	fields := []string{"amount", "quantity", "discount", "weight", "priority", "balance", "revision", "deposit", "margin", "credit", "rating", "surcharge"}
	random := rand.New(rand.NewPCG(1, uint64(module)))
	entities := make([]entity, 4)
	for i := range entities {
		random.Shuffle(len(fields), func(a, b int) { fields[a], fields[b] = fields[b], fields[a] })
		entities[i] = entity{
			Module: fmt.Sprintf(`Domain%d\Module%d`, module/modulesPerDomain, module),
			Name:   fmt.Sprintf("%s%04d", nouns[(module+i)%len(nouns)], module),
			Fields: append([]string(nil), fields[:3+random.IntN(8)]...),
		}
	}
	if place := module % modulesPerDomain; place > 0 {
		peers := entitiesOf(module - 1 - random.IntN(place))
		for i := range entities {
			entities[i].Peer = &peers[i]
		}
	}
	return entities
}

func folderOf(module int) string {
	return fmt.Sprintf("Domain%d/Module%d", module/modulesPerDomain, module)
}

func servicePath(module int) string {
	return fmt.Sprintf("app/%s/Services/%sService.php", folderOf(module), entitiesOf(module)[0].Name)
}

func testPath(module, nth int) string {
	return fmt.Sprintf("tests/%s/%sServiceTest.php", folderOf(module), entitiesOf(module)[nth].Name)
}

// generate writes the project to root, which must not exist, and commits it.
func generate(ctx context.Context, root, vendors string, modules int) error {
	if err := os.Mkdir(root, 0o755); err != nil {
		return err
	}
	if _, err := harness.Run(ctx, "", harness.Environ(), "cp", "-RL", vendors+"/vendor", vendors+"/composer.json", vendors+"/composer.lock", root); err != nil {
		return fmt.Errorf("run make setup: %w", err)
	}
	if err := writeSources(root, modules); err != nil {
		return err
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Generate the project"}} {
		args = append([]string{"-c", "user.name=Probe", "-c", "user.email=probe@example.test", "-c", "gc.auto=0", "-c", "core.looseCompression=0"}, args...)
		if _, err := harness.Git(ctx, root, args...); err != nil {
			return err
		}
	}
	return nil
}

func writeSources(root string, modules int) error {
	parsed, err := template.ParseFS(templates, "templates/*")
	write := func(path, name string, e entity) {
		var text bytes.Buffer
		if err == nil {
			err = parsed.ExecuteTemplate(&text, name+".tmpl", e)
		}
		if err == nil {
			err = os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(root, path), text.Bytes(), 0o644)
		}
	}
	write(".gitignore", "gitignore", entity{})
	write("phpunit.xml", "phpunit", entity{})
	write("app/Kernel/Entity.php", "entity", entity{})
	write("tests/TestCase.php", "testcase", entity{})
	for module := range modules {
		for i, e := range entitiesOf(module) {
			for _, class := range []struct{ template, path string }{
				{"model", "Models/%s.php"},
				{"contract", "Storage/%sRepository.php"},
				{"repository", "Storage/Memory%sRepository.php"},
				{"service", "Services/%sService.php"},
				{"controller", "Http/%sController.php"},
			} {
				write("app/"+folderOf(module)+"/"+fmt.Sprintf(class.path, e.Name), class.template, e)
			}
			if i < 3 {
				write(testPath(module, i), "test", e)
			}
		}
	}
	return err
}
