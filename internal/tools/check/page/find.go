package page

import (
	"cmp"
	"path/filepath"
	"slices"

	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/tool"
	"probe/internal/tools/check"
)

// findBrowser prefers Chromium under auto. Steps always need it.
func findBrowser(call *tool.Call, engine string, hasSteps bool) (binary string, lightpanda bool, err error) {
	const getChromium = "Install Chromium (`apt install chromium` or `brew install --cask chromium`), or name it or Chrome in PROBE_CHROMIUM"
	settings := call.Config.Checks.Browser
	given := settings.Chromium
	if given == "" && !slices.Contains([]string{".js", ".mjs", ".cjs"}, filepath.Ext(settings.Playwright)) {
		given = settings.Playwright
	}
	if engine != config.Lightpanda || hasSteps {
		binary = findChromium(call, given)
		if binary != "" {
			return binary, false, nil
		}
		if engine != config.AutoEngine || hasSteps || given != "" {
			return "", false, fault.New(fault.MissingTool, "%s is missing. %s.", cmp.Or(given, "Chromium"), getChromium)
		}
	}
	binary = check.Find(call, settings.Lightpanda)
	if binary != "" {
		return binary, true, nil
	}
	if engine == config.Lightpanda {
		return "", false, fault.New(fault.MissingTool, "Lightpanda is missing (%s). Install it from https://lightpanda.io, or name it in PROBE_LIGHTPANDA.", settings.Lightpanda)
	}
	return "", false, fault.New(fault.MissingTool, "Neither Chromium nor Lightpanda is on PATH. %s.", getChromium)
}

func findChromium(call *tool.Call, given string) string {
	if given != "" {
		return check.Find(call, given)
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome-headless-shell",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path := check.Find(call, name); path != "" {
			return path
		}
	}
	// Playwright keeps its own here, with a number for the version.
	if found, _ := filepath.Glob(call.Env.Get("HOME") + "/.cache/ms-playwright/chromium-*/chrome-linux*/chrome"); len(found) > 0 {
		return found[len(found)-1]
	}
	return ""
}
