package cli

import (
	"slices"
	"strings"

	"probe/internal/tools/snippet"
)

// respell turns --tool=NAME, --status, --stop, --benchmark, --version, a lone --cold and a bare snippet into commands.
// dashed says that more arguments follow a `--`.
func respell(args []string, dashed bool) []string {
	named := slices.ContainsFunc(args, func(arg string) bool { return arg == "--tool" || strings.HasPrefix(arg, "--tool=") })
	for i := 0; i < len(args); i++ {
		rest := slices.Delete(slices.Clone(args), i, i+1)
		switch arg := args[i]; {
		case arg == "--tool" && i < len(rest):
			return append([]string{rest[i]}, slices.Delete(slices.Clone(rest), i, i+1)...)
		case strings.HasPrefix(arg, "--tool="):
			return append([]string{strings.TrimPrefix(arg, "--tool=")}, rest...)
		case named:
		case slices.Contains([]string{"--status", "--stop", "--benchmark", "--version"}, arg):
			return append([]string{arg[2:]}, rest...)
		case slices.Contains([]string{"--project", "--timeout-ms", "--database", "--samples"}, arg):
			i++
		case !strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, " \t\n;("):
			return append([]string{snippet.Name}, args...)
		case slices.Contains([]string{"--json", "--cold", "--no-daemon"}, arg) || strings.Contains(arg, "="):
		case strings.HasPrefix(arg, "-"):
			return args
		default:
			// Flags before a command are that command's.
			return append([]string{arg}, rest...)
		}
	}
	if dashed {
		return append([]string{snippet.Name}, args...)
	}
	if at := slices.Index(args, "--cold"); at >= 0 {
		return append([]string{"cold"}, slices.Delete(slices.Clone(args), at, at+1)...)
	}
	return append([]string{}, args...)
}
