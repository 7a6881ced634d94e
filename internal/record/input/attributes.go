package input

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"probe/internal/project/tree"
)

// attribute reads a key of that kind. Times are in whole seconds, as PHP gives them.
func (v *Values) attribute(key Key) string {
	attribute, name, _ := strings.Cut(key.Name, " ")
	file := v.sources.Project.Path(name)
	var stat unix.Stat_t
	if unix.Stat(file, &stat) != nil {
		return Absent
	}
	switch attribute {
	case "mtime":
		return fmt.Sprint(stat.Mtim.Sec)
	case "ctime":
		return fmt.Sprint(stat.Ctim.Sec)
	case "mode":
		return fmt.Sprintf("%o", stat.Mode)
	case "owner":
		return fmt.Sprintf("%d:%d", stat.Uid, stat.Gid)
	default:
		return strconv.FormatBool(unix.Access(file, unix.W_OK) == nil)
	}
}

func describeAttribute(keyName string) string {
	attribute, name, _ := strings.Cut(keyName, " ")
	words := map[string]string{
		"mtime": "the modification time of ", "ctime": "the change time of ", "mode": "the mode of ", "owner": "the owner of ", "writable": "the right to write ",
	}
	return words[attribute] + name
}

// rootPackage hashes the file from which Composer answers. The rest of it changes only with Packages.
func (v *Values) rootPackage(Key) string {
	var text bytes.Buffer
	if tree.ReadFile(v.sources.Project.Path(v.sources.Toolchain.Vendor+"/composer/installed.php"), &text) != nil {
		return Absent
	}
	return Short(tree.HashBytes(text.Bytes()))
}
