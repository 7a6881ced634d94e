package ui

import (
	"cmp"
	"crypto/rand"
	"embed"
	"encoding/json"
	"html/template"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"probe/internal/config"
	"probe/internal/environ"
	"probe/internal/fault"
	"probe/internal/journal"
	"probe/internal/ledger"
	"probe/internal/pipeline"
	"probe/internal/project"
	"probe/internal/survey"
	"probe/internal/tool"
)

const (
	largestLog    = 4 << 20
	mostSurvivors = 500
)

//go:embed page
var page embed.FS

// site reads all that it shows from disk, so it also has the runs of other coordinators.
type site struct {
	project   project.Project
	env       environ.Env
	pipelines pipeline.Service
	journal   journal.Reader
}

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.index)
	mux.HandleFunc("GET /log", s.log)
	for path, answer := range map[string]func(*http.Request) (any, error){"/runs": s.runs, "/pipelines": s.board, "/survivors": s.survivors} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			value, err := answer(r)
			if err != nil {
				value = map[string]string{"error": fault.From(err).Message}
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value)
		})
	}
	return mux
}

// index is the whole page, so that no other request needs the token to be passed on.
func (s *site) index(w http.ResponseWriter, _ *http.Request) {
	read := func(names ...string) (text string) {
		for _, name := range names {
			content, _ := page.ReadFile("page/" + name)
			text += string(content)
		}
		return text
	}
	nonce := rand.Text()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'; connect-src 'self'; img-src data:; "+
		"script-src 'nonce-"+nonce+"'; style-src 'nonce-"+nonce+"'")
	_ = template.Must(template.ParseFS(page, "page/index.html")).Execute(w, map[string]any{
		"Name": filepath.Base(s.project.Root), "Nonce": nonce, "Style": template.CSS(read("style.css")),
		"Script": template.JS(read("dom.js", "tests.js", "timeline.js", "history.js", "pipelines.js", "survivors.js", "main.js")),
	})
}

// runs has the history, and one run in full: the one asked for, else the newest that is running, else the newest.
func (s *site) runs(r *http.Request) (any, error) {
	var answer struct {
		History []journal.Summary `json:"history"`
		Run     *journal.Run      `json:"run"`
	}
	var asked, running, newest *journal.Run
	for _, run := range s.journal.Runs(s.project) {
		answer.History, newest = append(answer.History, run.Summary), cmp.Or(newest, &run)
		if run.ID == r.URL.Query().Get("run") {
			asked = &run
		}
		if run.Status == journal.Running {
			running = cmp.Or(running, &run)
		}
	}
	answer.Run = cmp.Or(asked, running, newest)
	return answer, nil
}

func (s *site) board(r *http.Request) (any, error) {
	settings, err := config.Load(s.project.Root, s.env)
	if err != nil {
		return nil, err
	}
	listings, err := s.pipelines.Board(r.Context(), &tool.Call{Project: s.project, Env: s.env, Config: settings})
	return pipeline.Listed{Pipelines: listings}, err
}

type survivor struct {
	survey.Place
	Diff      string `json:"diff"`
	Verdict   string `json:"verdict,omitempty"`
	Rationale string `json:"rationale,omitempty"`
	Waived    bool   `json:"waived,omitempty"`
}

func (s *site) survivors(*http.Request) (any, error) {
	if _, err := os.Stat(survey.Last(s.project)); err != nil {
		return struct{}{}, nil //nolint:nilerr // There has been no survey.
	}
	found, err := survey.Read(survey.Last(s.project))
	judged, ledgerErr := ledger.Read(s.project.Root)
	rows := []survivor{}
	for _, one := range found.Survivors[:min(len(found.Survivors), mostSurvivors)] {
		entry, _ := judged.Find(one.ID)
		rows = append(rows, survivor{one.Place, one.Diff, entry.Verdict, entry.Rationale, entry.IsWaived(time.Now())})
	}
	return map[string]any{"counts": found.Counts, "survivors": rows, "changed": found.Changed(s.project)}, cmp.Or(err, ledgerErr)
}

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
	return io.ReadAll(io.LimitReader(file, largestLog))
}
