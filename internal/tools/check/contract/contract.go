// Package contract is contract_check: an OpenAPI document's operations, sent through the booted app.
//
// A runner reads the document and judges the responses. Each request is a snippet of its own, and is rolled back.
package contract

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/protocol/task"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/internal/tools/snippet"
	"probe/internal/tools/snippet/literal"
	"probe/results"
)

const (
	// maxResponseBytes is that of a body in base64.
	maxResponseBytes = 16 << 20
	maxSkipped       = 20
)

// Input is the arguments of contract_check.
type Input struct {
	Spec      string    `json:"spec,omitempty" help:"the OpenAPI 3 document's 'FILE' (default: openapi.yaml or .json in the root, docs/ or public/)"`
	Routes    tool.List `json:"routes,omitempty" help:"check these 'OPERATIONS', each a path with or without its method, such as: GET /api/users/{id},/api/orders"`
	Paths     tool.List `json:"paths,omitempty" help:"check the operations that these files or folders ('PATHS') reach"`
	Auth      tool.Word `json:"auth,omitempty" help:"make the requests as the 'USER' with this id or email"`
	Database  string    `json:"database,omitempty" help:"run on the database of this 'KIND', as probe does"`
	TimeoutMS *int      `json:"timeout_ms,omitempty" help:"give up after 'N' milliseconds in all; 0 for no limit"`
}

// Value is the value of a result.
type Value struct {
	// Operations counts those that were selected, and Checked those of them that were sent.
	Operations int `json:"operations"`
	Checked    int `json:"checked"`
	Failed     int `json:"failed"`
	// Selection is "all", "given" or "affected".
	Selection    string    `json:"selection"`
	Spec         string    `json:"spec"`
	Skipped      []Skipped `json:"skipped,omitempty"`
	SkippedTotal int       `json:"skipped_total,omitempty"`
}

// Skipped is an operation that could not be sent.
type Skipped struct {
	Operation string `json:"operation"`
	Reason    string `json:"reason"`
}

// Service has the runners.
type Service struct {
	Coordinator *coord.Coordinator
	Snippets    *snippet.Service
}

// run is one call.
type run struct {
	Service
	Input
	ctx   context.Context
	call  *tool.Call
	value Value
}

// Vet finds what is wrong with the input or the project, without starting anything.
func Vet(call *tool.Call, in Input) error {
	if len(in.Routes) > 0 && len(in.Paths) > 0 {
		return fault.New(fault.Usage, "--routes and --paths each choose the operations. Give one of them.")
	}
	if _, err := in.document(call); err != nil {
		return err
	}
	packages, err := call.Project.Packages(call.Env)
	if err == nil && !packages.Laravel {
		return fault.New(fault.Unsupported, "contract_check sends its requests through a Laravel app, and this project is none.")
	}
	return err
}

func (in Input) document(call *tool.Call) (path string, err error) {
	candidates := []string{call.Config.Checks.Contract.Spec}
	if in.Spec != "" {
		candidates[0], err = call.Project.Relative(in.Spec, call.Cwd)
	} else if candidates[0] != "" {
		candidates[0], err = call.Project.Relative(candidates[0], call.Project.Root)
	} else {
		candidates = nil
		for _, stem := range []string{"openapi", "docs/openapi", "public/openapi", "storage/api-docs/api-docs", "storage/api-docs/openapi"} {
			candidates = append(candidates, stem+".yaml", stem+".yml", stem+".json")
		}
	}
	for _, path := range candidates {
		if info, missing := os.Stat(call.Project.Path(path)); err != nil || missing == nil && info.Mode().IsRegular() {
			return path, err
		}
	}
	return "", fault.New(fault.Spec, "There is no OpenAPI document at %s. Name one in --spec, contract.spec or PROBE_OPENAPI.", candidates[0])
}

// Check answers one call.
func (s Service) Check(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	limit, err := check.LimitOf(in.TimeoutMS, "contract.timeout_ms", call.Config.Checks.Contract.Timeout)
	err = cmp.Or(err, Vet(call, in))
	if err != nil {
		return results.Result{}, err
	}
	ctx, cancel := limit.Bound(ctx, "The contract check")
	defer cancel()
	r := &run{Service: s, Input: in, ctx: ctx, call: call}
	r.value.Spec, _ = in.document(call)
	document, err := r.examine(nil)
	if err != nil {
		return results.Result{}, err
	}
	selected, err := r.choose(document)
	if err != nil {
		return results.Result{}, err
	}
	r.value.Operations = len(selected)
	return r.check(slices.DeleteFunc(selected, r.skips))
}

func (r *run) examine(responses map[string]task.Response) (task.Operations, error) {
	return check.Consult[task.Operations](r.ctx, r.Coordinator, r.call, task.KindOpenAPI, task.OpenAPI{Root: r.call.Project.Root, Spec: r.value.Spec, Responses: responses})
}

func (r *run) skips(operation task.Operation) bool {
	if operation.Skipped != "" && len(r.value.Skipped) == maxSkipped {
		r.value.SkippedTotal = max(r.value.SkippedTotal, maxSkipped) + 1
	} else if operation.Skipped != "" {
		r.value.Skipped = append(r.value.Skipped, Skipped{operation.Name(), operation.Skipped})
	}
	return operation.Skipped != ""
}

// ask runs PHP in the app, and decodes its value. The failure is the code's, if it had one.
func (r *run) ask(code string, variables literal.Map, answer any) (*results.Failure, error) {
	script, err := r.Snippets.Script(r.call, snippet.Input{Code: code, Database: r.Database})
	if err != nil {
		return nil, err
	}
	result, err := script.Returning(maxResponseBytes).Run(r.ctx, variables)
	if err != nil {
		return nil, err
	}
	if result.Status != results.Passed {
		result.Failures[0].ID = ""
		return &result.Failures[0], nil
	}
	value, _ := result.Value.(json.RawMessage)
	return nil, json.Unmarshal(value, answer)
}

func (r *run) check(operations []task.Operation) (results.Result, error) {
	if len(operations) == 0 {
		return check.Verdict([]results.Failure{{ID: string(fault.NothingChecked), Message: "No operation could be sent. Give each its examples and a JSON 2xx schema; value.skipped says what is missing."}}, r.value), nil
	}
	responses, crashes := map[string]task.Response{}, map[string]results.Failure{}
	for _, operation := range operations {
		r.call.Report(tool.Progress{Phase: operation.Name()})
		response, crash, err := r.send(operation.Request)
		switch {
		case err != nil:
			return results.Result{}, err
		case crash != nil && snippet.NeverStarted(*crash):
			return check.Verdict([]results.Failure{*crash}, r.value), nil
		case crash != nil:
			crash.Message = operation.Name() + ": " + crash.Message
			crashes[operation.Name()] = *crash
		default:
			responses[operation.Name()] = response
		}
	}
	judged, err := r.examine(responses)
	if err != nil {
		return results.Result{}, err
	}
	var failures []results.Failure
	for _, operation := range judged.Operations {
		before := len(failures)
		if crash, crashed := crashes[operation.Name()]; crashed {
			failures = append(failures, crash)
		}
		failures = append(failures, r.breaches(operation, responses[operation.Name()])...)
		r.value.Failed += min(1, len(failures)-before)
	}
	r.value.Checked = len(operations)
	return check.Verdict(failures, r.value), nil
}

func (r *run) send(request task.Request) (task.Response, *results.Failure, error) {
	settings := r.call.Config.Checks.Contract
	request.Headers = maps.Clone(request.Headers)
	for name, value := range settings.Headers {
		request.Headers[http.CanonicalHeaderKey(name)] = value
	}
	encoded, _ := json.Marshal(request)
	var answer struct {
		task.Response
		Truncated bool
	}
	crash, err := r.ask(`return \Probe\Worker\Snippet\Contract::send($request, $user);`,
		literal.Map{{Key: "request", Value: string(encoded)}, {Key: "user", Value: cmp.Or(string(r.Auth), settings.Auth)}}, &answer)
	if answer.Truncated {
		crash = &results.Failure{ID: string(fault.UnreadableOutput), Message: "the response is larger than 12 MiB. Give it a smaller example."}
	}
	return answer.Response, crash, err
}

func (r *run) breaches(operation task.Operation, response task.Response) (failures []results.Failure) {
	limit := r.call.Config.Checks.Contract.Limit
	for i, breach := range operation.Breaches[:min(limit, len(operation.Breaches))] {
		if i == limit-1 && len(operation.Breaches) > limit {
			breach += fmt.Sprintf(" (and %d more)", len(operation.Breaches)-limit)
		}
		row := check.Failure(operation.Name()+breach, "", 0)
		row.Detail, row.Output = display.Printable(response.Exception), display.Cut(display.Printable(string(response.Body)), 2000)
		failures = append(failures, row)
	}
	return failures
}
