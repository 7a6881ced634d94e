package browser

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"probe/internal/base/display"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/protocol/task"
)

// dump judges the document that Lightpanda prints once the page's scripts have run.
func dump(ctx context.Context, request task.Browse, env environ.Env) (browsed task.Browsed, err error) {
	address := request.Steps[0].URL
	out, err := program.Call{
		Name: "Lightpanda", Command: []string{request.Binary, "fetch", "--dump", "html", address}, Dir: "/",
		Variables: []string{"LIGHTPANDA_DISABLE_TELEMETRY=true"}, Limit: program.Limit{Duration: request.Timeout, Setting: "browser.timeout_ms"},
	}.Run(ctx, env)
	if err != nil {
		return browsed, err
	}
	// For a page that it cannot reach, it may log that and print a document of its own.
	said := strings.ToLower(out.Stderr)
	root, err := html.Parse(strings.NewReader(out.Stdout))
	if err != nil || out.Code != 0 || strings.TrimSpace(out.Stdout) == "" || strings.Contains(said, "navigate failed") || strings.Contains(said, "navigation failed") {
		return task.Browsed{ErrorID: fault.Unreachable, Failures: []string{"Lightpanda did not load " + address + ". It printed: " + display.Gist(out.Stderr)}}, nil
	}
	shown := contentOf(root)
	browsed.Failures = shown.failures(request)
	if len(browsed.Failures) > 0 {
		browsed.URL, browsed.Text = address, display.Cut(strings.Join(strings.Fields(shown.Texts[0]), " "), shownText)
	}
	return browsed, nil
}

func contentOf(root *html.Node) content {
	var texts []string
	for _, node := range slices.Collect(root.Descendants()) {
		if node.Type == html.ElementNode && slices.Contains([]string{"script", "style", "template", "noscript"}, node.Data) {
			node.FirstChild, node.LastChild = nil, nil
		}
	}
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			texts = append(texts, node.Data)
		}
	}
	var markup strings.Builder
	_ = html.Render(&markup, root)
	return content{[]string{strings.Join(texts, " "), strings.Join(texts, "")}, markup.String()}
}
