package executor

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/results"
)

// phpReports names the file of pieces that the PHP side reads, and the reports that it writes.
type phpReports struct {
	Pieces string `json:"pieces"`
	Clover string `json:"clover,omitempty"`
	HTML   string `json:"html,omitempty"`
}

// measurement is what a fork said of coverage.
type measurement struct {
	// pieces has each test file's, compressed.
	pieces map[string][][]byte
	// lack is why there can be none.
	lack *results.Fault
}

func (m *measurement) add(file string, piece []byte) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// Writes to memory do not fail.
	_, _ = writer.Write(append(piece, '\n'))
	_ = writer.Close()
	if m.pieces == nil {
		m.pieces = map[string][][]byte{}
	}
	m.pieces[file] = append(m.pieces[file], packed.Bytes())
}

func (m *measurement) refusal(setup task.Setup) error {
	switch {
	case m.lack == nil:
		return nil
	case m.lack.Type == "source":
		return fault.New(task.NoCoverageSource, "%s names no file to measure. List the code under <source><include> (<coverage><include> in PHPUnit 9).", setup.Configuration)
	case m.lack.Type == "changed":
		return fault.New(task.CoverageIncomplete, "%s has changed since its coverage was measured. Run the tests again.", m.lack.Message)
	}
	return fault.New(task.NoCoverageDriver, "%s cannot start the coverage that %s asks for. Branch and path coverage need Xdebug, with XDEBUG_MODE=coverage.", setup.Runner, setup.Configuration)
}

// coverageOf gives a unit's pieces, with an empty one for each file that ran and left none, or died.
func (t *transcript) coverageOf(report results.Report, unit task.Unit) (pieces [][]byte) {
	ran := map[string]bool{}
	for _, test := range report.Tests {
		ran[test.File] = ran[test.File] || test.Outcome != ""
	}
	for _, path := range unit.Paths() {
		own := t.measured.pieces[path]
		if pieces = append(pieces, own...); ran[path] && (len(own) == 0 || (t.crashed() && t.file == path)) {
			pieces = append(pieces, nil)
		}
	}
	return pieces
}

// coverage has the project's own runner join the pieces and write the reports.
func (j job) coverage(request task.Coverage) error {
	dir := filepath.Join(j.dir, "coverage")
	defer func() { _ = os.RemoveAll(dir) }()
	paths := &phpReports{Pieces: filepath.Join(dir, "pieces")}
	if request.Clover {
		paths.Clover = filepath.Join(dir, "clover.xml")
	}
	if request.HTML {
		paths.HTML = filepath.Join(dir, "html")
	}
	if err := unpackPieces(paths.Pieces, request.Pieces); err != nil {
		return fault.New("state", "A runner cannot write the coverage that it is to join: %v. Free some space there.", err)
	}

	joining := testsJob(request.Setup)
	joining.Timeout, joining.Reports = 0, paths
	t, err := j.fork(joining, nil)
	if err != nil {
		return err
	}
	if t.answer == nil {
		// A trace would push the cause out of the message.
		t.exit.Output, _, _ = strings.Cut(t.exit.Output, "\n#0 ")
		return fault.New(task.CoverageReport, "%s did not write the coverage reports: %s", request.Runner, t.death().Message)
	}
	answer := task.Covered{}
	err = json.Unmarshal(t.answer, &answer)
	if err == nil {
		answer.Root, err = filepath.EvalSymlinks(j.project.Root)
	}
	if err == nil && request.Clover {
		answer.Clover, err = os.ReadFile(paths.Clover)
	}
	if err == nil && request.HTML {
		answer.HTML, err = archive(paths.HTML)
	}
	if err != nil {
		return fault.New(task.CoverageReport, "%s did not write the coverage reports: %v.%s", request.Runner, err, t.lastWords())
	}
	return j.sink.Result(answer)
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
		var reader *gzip.Reader
		if reader, err = gzip.NewReader(bytes.NewReader(piece)); err == nil {
			_, err = io.Copy(file, reader)
		}
		if err != nil {
			break
		}
	}
	return errors.Join(err, file.Close())
}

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
