package web

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"syscall"

	"probe/internal/tools/pipeline"
)

const maxLogBytes = 4 << 20

// log takes the path that a run recorded, and serves it only if it resolves inside the log folder.
func (s *site) log(w http.ResponseWriter, r *http.Request) {
	text, err := readInside(pipeline.LogFolder(s.project), s.project.Path(r.URL.Query().Get("path")))
	if err != nil {
		http.Error(w, "There is no such log.", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, pipeline.Plain(string(text)))
}

func readInside(folder, path string) ([]byte, error) {
	name, err := filepath.Rel(folder, path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	// Opening a pipe must not wait for a writer.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, os.ErrNotExist)
	}
	return io.ReadAll(io.LimitReader(file, maxLogBytes))
}
