// Package config reads probe.yaml and the PROBE_* variables into typed settings.
//
// Variables beat the file. Every setting is declared once, in the tables of settings.go and checks.go.
// It is the only package that uses viper.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
)

// File is the name of the optional settings file in the project's root.
const File = "probe.yaml"

const (
	maxFileSize = bounded.MiB
)

// Load reads the settings of the project in root, as the caller with that environment sees them.
func Load(root string, env environ.Env) (Config, error) {
	var config Config
	settings := config.settings()
	file, err := read(filepath.Join(root, File))
	if err != nil {
		return Config{}, err
	}
	if err := checkKeys(file.values, settings); err != nil {
		return Config{}, err
	}
	for _, s := range settings {
		if err := s.setter.apply(s, file, env); err != nil {
			return Config{}, err
		}
	}
	return config, nil
}

// source is the file, read both ways. root is nil if it is missing or empty.
type source struct {
	values *viper.Viper
	root   *yaml.Node
}

func read(path string) (source, error) {
	file := source{values: viper.New()}
	file.values.SetConfigType("yaml")
	content, err := maxFileSize.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	text := charset.ToUTF8(content)
	if err == nil {
		file.root, err = parseShape(text)
	}
	if err == nil {
		err = file.values.ReadConfig(bytes.NewReader(text))
	}
	if err != nil {
		reason := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "While parsing config: ")), " ")
		return file, fault.New(fault.Config, "%s cannot be read: %s. Fix it; it must be a YAML map of settings.", File, reason)
	}
	return file, nil
}

func checkKeys(file *viper.Viper, settings []Setting) error {
	keys := make([]string, len(settings))
	for i, s := range settings {
		keys[i] = s.Key
	}
	for _, key := range slices.Sorted(slices.Values(file.AllKeys())) {
		below := slices.IndexFunc(keys, func(known string) bool { return strings.HasPrefix(known, key+".") })
		inSection := slices.ContainsFunc(settings, func(s Setting) bool { return s.Variable == "" && strings.HasPrefix(key, s.Key+".") })
		switch {
		case inSection, slices.Contains(keys, key), below >= 0 && file.Get(key) == nil:
		case key == "selective.stagger_ms":
			return fault.New(fault.Config, "%s: %s is no longer a setting, since slots take turns to wipe a database by themselves. Remove the line.", File, key)
		case below >= 0:
			return fault.New(fault.Config, "%s: %s is a section, not a value. Put settings such as %s under it.", File, key, keys[below])
		default:
			return fault.New(fault.Config, "%s: unknown key %s.%s", File, key, suggestKey(key, keys))
		}
	}
	return nil
}

// suggestKey prefers the same name in another section to a similar spelling.
func suggestKey(key string, keys []string) string {
	last := key[strings.LastIndexByte(key, '.')+1:]
	namesakes := slices.DeleteFunc(slices.Clone(keys), func(known string) bool { return !strings.HasSuffix("."+known, "."+last) })
	if len(namesakes) > 0 {
		return cmp.Or(fault.Suggest(key, namesakes), fmt.Sprintf(" Did you mean %s?", namesakes[0]))
	}
	top, _, _ := strings.Cut(key, ".")
	if suggestion := cmp.Or(fault.Suggest(key, keys), fault.Suggest(top, keys)); suggestion != "" {
		return suggestion
	}
	return " Remove it. The known keys are " + strings.Join(keys, ", ") + "."
}
