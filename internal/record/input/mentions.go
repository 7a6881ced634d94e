package input

import (
	"bytes"
	"strings"
	"sync"

	"probe/internal/project/tree"
)

// maxSearchedBytes bounds the files that are searched. A larger one is taken to name every variable.
const maxSearchedBytes = 32 << 20

// mentions caches which variables one file names, while its content is the same.
type mentions struct {
	mu    sync.Mutex
	value string
	named map[Key]bool
}

// Mentioned returns those of the variables and .env keys that the file's text names. value is that of its File key.
func (d *Disk) Mentioned(file, value string, variables []Key) (found []Key) {
	cached, _ := d.mentions.LoadOrStore(file, &mentions{})
	m := cached.(*mentions)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.named == nil || m.value != value {
		m.value, m.named = value, map[Key]bool{}
	}
	var text *bytes.Buffer
	for _, variable := range variables {
		if _, known := m.named[variable]; !known {
			if text == nil {
				text = &bytes.Buffer{}
				if !d.readToSearch(file, text) {
					return variables
				}
			}
			m.named[variable] = names(text.Bytes(), variable)
		}
		if m.named[variable] {
			found = append(found, variable)
		}
	}
	return found
}

// readToSearch reports whether the buffer has the file's text. That of a path with no file is empty.
func (d *Disk) readToSearch(file string, into *bytes.Buffer) bool {
	if d.Value(Exists.Of(file), "") != Present {
		return true
	}
	size := tree.Stat(d.project.Path(file)).Size
	if size > maxSearchedBytes {
		return false
	}
	into.Grow(int(size) + bytes.MinRead)
	return tree.ReadFile(d.project.Path(file), into) == nil
}

// names reports whether the text has the variable as a word, or a quoted prefix from which code may
// compute it, as 'AWS_' is for AWS_REGION. For a .env key, what is given to env() does not count:
// the recorder sees that call if it runs, and the config files have one for nearly every key. Nor does NAME=,
// which sets the key: Sail, for one, edits .env with such patterns in a command that every Artisan call loads.
func names(text []byte, key Key) bool {
	variable := key.Name
	// Both start with the stem: the name up to the underscore that ends its first word.
	stem, indent := variable, len(variable)-len(strings.TrimLeft(variable, "_"))
	if end := strings.IndexByte(variable[indent:], '_'); end >= 0 {
		stem = variable[:indent+end+1]
	}
	for at := 0; stem != ""; at++ {
		next := bytes.Index(text[at:], []byte(stem))
		if next < 0 {
			break
		}
		at += next
		if at > 0 && isWordPart(text[at-1]) {
			continue
		}
		end := at
		for end < len(text) && end-at < len(variable) && text[end] == variable[end-at] {
			end++
		}
		if end < len(text) && isWordPart(text[end]) {
			continue
		}
		isQuoted := at > 0 && (text[at-1] == '\'' || text[at-1] == '"')
		isAssigned := end < len(text) && text[end] == '='
		if key.Kind == Dotenv && (isAssigned || (isQuoted && endsInEnvCall(text[:at-1]))) {
			continue
		}
		if end-at == len(variable) || (isQuoted && text[end-1] == '_') {
			return true
		}
	}
	return false
}

// endsInEnvCall reports whether what follows the text is the first argument of Laravel's env() or Env::get().
func endsInEnvCall(text []byte) bool {
	for _, call := range []string{"env(", "Env::get("} {
		before, found := bytes.CutSuffix(text, []byte(call))
		if found && len(before) > 0 && !isNamePart(before[len(before)-1]) && !hasAnySuffix(before, "->", "::") {
			return true
		}
	}
	return false
}

// isWordPart leaves out the dollar sign, since $NAME is how a shell or a template reads a variable.
func isWordPart(b byte) bool {
	return b == '_' || (b >= '0' && b <= '9') || (b|0x20 >= 'a' && b|0x20 <= 'z')
}
