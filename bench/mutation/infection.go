package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"probe/bench/internal/harness"
)

const infectionSettings = `{"source": {"directories": ["app"]}, "phpUnit": {"customPath": "vendor/bin/phpunit"}}`

var (
	// Infection refuses a configuration whose schema is not there, and Debian's PHPUnit has it elsewhere.
	schemaLocation = regexp.MustCompile(`xsi:noNamespaceSchemaLocation="[^"]*"`)
	generated      = regexp.MustCompile(`(\d+) mutations were generated`)
	escaped        = regexp.MustCompile(`(\d+) covered mutants were not detected`)
)

// timeInfection has Infection mutate the same files in a plain runner's copy. Its mutants are its own, so only the rates compare.
func (b bench) timeInfection(ctx context.Context) error {
	root := b.copy(0)
	configuration, err := os.ReadFile(filepath.Join(root, "phpunit.xml"))
	if err != nil {
		return err
	}
	for name, text := range map[string][]byte{"phpunit.xml": schemaLocation.ReplaceAll(configuration, nil), "infection.json": []byte(infectionSettings)} {
		if err := os.WriteFile(filepath.Join(root, name), text, 0o600); err != nil {
			return err
		}
	}
	began := time.Now()
	output, err := harness.Run(ctx, root, harness.Environ(), b.php, b.infection, "--filter="+strings.Join(b.files, ","), fmt.Sprint("--threads=", atOnce),
		"--no-progress", "--no-interaction", "--initial-tests-php-options=-d pcov.enabled=1")
	if err != nil {
		return err
	}
	took, mutants := time.Since(began), countIn(output, generated)
	if mutants == 0 {
		return fmt.Errorf("found no mutants in Infection's output: %s", harness.Tail(output))
	}
	fmt.Printf("%-52s %6.1f s %6.2f mutants/s, with its run for coverage; %d mutants, %d survivors\n",
		"Infection", took.Seconds(), float64(mutants)/took.Seconds(), mutants, countIn(output, escaped))
	return nil
}

// countIn is the number that the pattern captures, or 0.
func countIn(output []byte, pattern *regexp.Regexp) int {
	match := pattern.FindSubmatch(output)
	if match == nil {
		return 0
	}
	count, _ := strconv.Atoi(string(match[1]))
	return count
}
