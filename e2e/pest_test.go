package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const pestAppsVariable = "PROBE_TEST_PEST_APPS"

func TestPest(t *testing.T) {
	t.Parallel()
	apps, err := pestApps(t)
	if err != nil {
		skipLoudly(t, "no Pest: set %s to installed applications, or put Composer on PATH: %v", pestAppsVariable, err)
	}
	for _, app := range apps {
		t.Run(filepath.Base(app), func(t *testing.T) {
			t.Parallel()
			runScripts(t, stackWithPackagesOf(t, app, "pest"), "pest/*")
		})
	}
}

func TestPestApplications(t *testing.T) {
	t.Parallel()
	onEachInstalled(t, pestAppsVariable, agreeOnOwnSuite)
}

// pestApps returns folders whose vendor/ has Pest and Laravel.
func pestApps(t *testing.T) ([]string, error) {
	t.Helper()
	if apps := filepath.SplitList(os.Getenv(pestAppsVariable)); len(apps) > 0 {
		return apps, nil
	}
	dir := t.TempDir()
	return []string{dir}, installPest(defaultStack(t), dir)
}

// installPest uses the machine's own Composer and its repositories. Debian does not package Pest.
func installPest(s stack, dir string) error {
	composer, err := exec.LookPath("composer")
	if err != nil {
		return err
	}
	if err := copyTree(filepath.Join("testdata", "pest", "composer.json"), filepath.Join(dir, "composer.json")); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, composer, "install", "--no-interaction", "--quiet", "--working-dir="+dir)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(s.php)+":"+os.Getenv("PATH"), "COMPOSER_ALLOW_SUPERUSER=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("composer install: %w: %s", err, excerpt(string(out)))
	}
	return nil
}
