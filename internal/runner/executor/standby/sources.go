package standby

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"probe/internal/runner/executor/spelling"
)

var (
	// classCheck matches the name of a function that loads a class, unless its second argument says not to.
	classCheck = regexp.MustCompile(`(?i)\b(?:class|interface|trait|enum)_exists\b`)
	// listsWhatIsLoaded matches the other calls whose answers depend on which classes have been loaded. An alias fails if its name is taken.
	listsWhatIsLoaded = regexp.MustCompile(`(?i)\b(?:get_(?:declared_\w+|included_files|required_files)|class_alias)\b`)
	// makesFleetingFile matches the making of a file that can go without PHP's stat cache being emptied. Loading a class would empty it.
	makesFleetingFile = regexp.MustCompile(`(?i)\btmpfile\s*\(|\bUploadedFile::fake\b`)
	// loadingArguments matches the outermost level of arguments with which a check loads the class.
	loadingArguments = regexp.MustCompile(`(?i)^\s*(?:[^\s.,][^,]*)(?:,\s*(?:autoload\s*:\s*)?true\s*)?,?\s*$`)
)

// source is what a script of the project's shows of how it finds classes.
type source struct {
	names spelling.Names
	// mindsLoading means that it may notice when any class is loaded.
	mindsLoading bool
	// makesFleetingFile means that it may do so if it has made a temporary file.
	makesFleetingFile bool
}

func examine(text string) source {
	mindsLoading := checksWithoutLoading(text) || listsWhatIsLoaded.MatchString(text)
	return source{names: spelling.In(text), mindsLoading: mindsLoading, makesFleetingFile: makesFleetingFile.MatchString(text)}
}

// checksWithoutLoading reports whether the code may ask if a class exists, and not have it loaded.
// So it may if the flag is computed, or if the function is called under another name.
func checksWithoutLoading(text string) bool {
	return slices.ContainsFunc(classCheck.FindAllStringIndex(text, -1), func(name []int) bool {
		arguments, isCall := argumentsAt(text[name[1]:])
		return !isCall || !loadingArguments.MatchString(arguments)
	})
}

// argumentsAt reads the parentheses that the code begins with. It leaves out what is within further brackets or within quotes.
func argumentsAt(code string) (arguments string, found bool) {
	code, found = strings.CutPrefix(strings.TrimSpace(code), "(")
	var outermost []byte
	var quote byte
	for at, depth := 0, 0; found && at < len(code); at++ {
		switch b := code[at]; {
		case quote != 0 && b == '\\':
			at++
		case quote != 0:
			if b == quote {
				quote = 0
			}
		case b == '\'' || b == '"':
			quote, outermost = b, append(outermost, b)
		case b == '(' || b == '[' || b == '{':
			depth++
		case b == ')' && depth == 0:
			return string(outermost), true
		case b == ')' || b == ']' || b == '}':
			depth--
		case depth == 0:
			outermost = append(outermost, b)
		}
	}
	return "", false
}

// couldTell reports whether one of the scripts may behave otherwise because the classes are there already.
// usedTemporary means that their process may have made a temporary file.
func (k *Keeper) couldTell(scripts []string, usedTemporary bool) bool {
	return slices.ContainsFunc(scripts, func(path string) bool {
		code, err := k.sources.Load(path, func() (source, error) {
			text, err := os.ReadFile(path)
			return examine(string(text)), err
		})
		return err != nil || code.mindsLoading || (code.makesFleetingFile && usedTemporary) || k.declared.MayBeMisspeltBy(code.names)
	})
}
