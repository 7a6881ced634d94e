// Package coverage is the job that joins the pieces of coverage from a run's reports. The project's
// own test framework does the joining and writes the reports, so they are those of a plain run.
package coverage

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/tests"
)

// request is a run of no tests that writes reports.
type request struct {
	tests.Request
	Paths paths `json:"reports"`
}

// paths names the file of pieces that the PHP side reads, and the reports that it is to write.
type paths struct {
	Pieces string `json:"pieces"`
	Clover string `json:"clover,omitempty"`
	HTML   string `json:"html,omitempty"`
}

// Join answers with the figure, and the reports that the job asks for.
func Join(ctx context.Context, launcher fork.Launcher, job task.Coverage, sink task.Sink) error {
	dir := filepath.Join(launcher.Dir, "coverage")
	defer func() { _ = os.RemoveAll(dir) }()
	files := paths{Pieces: filepath.Join(dir, "pieces")}
	if job.Clover {
		files.Clover = filepath.Join(dir, "clover.xml")
	}
	if job.HTML {
		files.HTML = filepath.Join(dir, "html")
	}
	if err := unpackPieces(files.Pieces, job.Pieces); err != nil {
		return fault.New(fault.State, "A runner cannot write the coverage that it is to join: %v. Free some space there.", err)
	}

	job.Timeout = 0
	t, err := launcher.Run(ctx, request{Request: tests.NewRequest(launcher, job.Setup, nil), Paths: files}, fork.Listener{})
	if err != nil {
		return err
	}
	if t.Answer == nil {
		// A trace would push the cause out of the message.
		t.Exit.Output, _, _ = strings.Cut(t.Exit.Output, "\n#0 ")
		return fault.New(fault.CoverageReport, "%s did not write the coverage reports: %s", job.Framework, t.Death().Message)
	}
	answer, err := collect(t.Answer, launcher.Project.Root, files)
	if err != nil {
		return fault.New(fault.CoverageReport, "%s did not write the coverage reports: %v.%s", job.Framework, err, t.LastWords())
	}
	return sink.Result(answer)
}

// collect adds the reports that the framework wrote to its figure.
func collect(figure json.RawMessage, root string, files paths) (answer task.Covered, err error) {
	err = json.Unmarshal(figure, &answer)
	if err == nil {
		answer.Root, err = filepath.EvalSymlinks(root)
	}
	if err == nil && files.Clover != "" {
		answer.Clover, err = os.ReadFile(files.Clover)
	}
	if err == nil && files.HTML != "" {
		answer.HTML, err = archive(files.HTML)
	}
	return answer, err
}

// unpackPieces writes one line for each piece.
func unpackPieces(path string, pieces [][]byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for _, piece := range pieces {
		reader, err := gzip.NewReader(bytes.NewReader(piece))
		if err == nil {
			_, err = io.Copy(file, reader)
		}
		if err != nil {
			return errors.Join(err, file.Close())
		}
	}
	return file.Close()
}

// archive zips an HTML report.
func archive(dir string) ([]byte, error) {
	if _, err := os.Stat(filepath.Join(dir, "index.html")); err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	err := writer.AddFS(os.DirFS(dir))
	err = cmp.Or(err, writer.Close())
	return packed.Bytes(), err
}
