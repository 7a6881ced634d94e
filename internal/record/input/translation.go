package input

import (
	"bytes"
	"fmt"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/record/language"
)

// maskedMark stands before a translation's key that is stored masked.
const maskedMark = "\t"

// TranslationFact is what a language file has under a key. A key that the file does not spell out is masked.
func TranslationFact(file string, lines *language.Lines, key string) (_ Key, value string) {
	if !lines.Spells(key) || strings.HasPrefix(key, maskedMark) {
		key = maskedMark + language.Mask(key)
	}
	return Translation.Of(file + "\t" + key), translationValue(lines, key)
}

func translationValue(lines *language.Lines, key string) string {
	key, isMasked := strings.CutPrefix(key, maskedMark)
	if isMasked {
		lines = lines.Masked()
	}
	text, found := lines.Find(key)
	if !found {
		return Absent + text
	}
	return Short(tree.Sum(text))
}

// languageFile is a parsed file, with the value that its File key had then.
type languageFile struct {
	lines *language.Lines
	value string
}

// Language reads a language file, and gives the value of its File key too. lines is nil if the file must count as a whole.
func (d *Disk) Language(name string) (lines *language.Lines, value string) {
	value, _ = d.File(name, "")
	cached, _ := d.languages.Load(name)
	if known, isKnown := cached.(languageFile); isKnown && known.value == value {
		return known.lines, value
	}
	var content bytes.Buffer
	if tree.ReadFile(d.project.Path(name), &content) != nil || !strings.HasPrefix(value, Short(tree.HashBytes(content.Bytes()))) {
		return nil, value
	}
	lines = language.Parse(name, content.Bytes())
	d.languages.Store(name, languageFile{lines, value})
	return lines, value
}

// translation is empty for a file that cannot be read by key any more. No record has that value.
func (v *Values) translation(key Key) string {
	file, name, _ := strings.Cut(key.Name, "\t")
	lines, _ := v.sources.Disk.Language(file)
	if lines == nil {
		return ""
	}
	return translationValue(lines, name)
}

func describeTranslation(name string) string {
	file, key, _ := strings.Cut(name, "\t")
	if strings.HasPrefix(key, maskedMark) {
		return "a translation that it missed in " + file
	}
	return fmt.Sprintf("the translation '%s' in %s", key, file)
}

func translationEdited(edit *Edit, key Key) string {
	if !edit.paths[key.Source()] {
		return ""
	}
	return "uses " + key.Describe()
}
