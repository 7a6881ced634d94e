// Package advisor asks an HTTP endpoint, such as a language model's, which tests to run first.
// It sends paths and never code, and believes nothing but the names of test files that it offered.
package advisor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"time"
)

const maxAnswerBytes = 1 << 20

// Endpoint is where to ask.
type Endpoint struct {
	URL, Key string
	// Timeout is 0 for no limit.
	Timeout time.Duration
}

// Question is the body of a request.
type Question struct {
	Version int `json:"version"`
	// Paths are the changed files.
	Paths []string `json:"paths"`
	// Impacted are the test files that they reach, likeliest first, and Tests all that there are.
	Impacted []string `json:"impacted"`
	Tests    []string `json:"tests"`
	Limit    int      `json:"limit"`
}

// Ask returns at least one of the question's tests, and no more than its limit. An error completes "because …".
func (e Endpoint) Ask(ctx context.Context, question Question) ([]string, error) {
	question.Version = 1
	named, err := e.post(ctx, question)
	// The address may hold a secret.
	if failed := (*url.Error)(nil); errors.As(err, &failed) {
		err = fmt.Errorf("the endpoint could not be asked: %w", failed.Err)
	}
	if err != nil {
		return nil, err
	}
	var tests []string
	for _, test := range named {
		test = path.Clean(test)
		if len(tests) < question.Limit && slices.Contains(question.Tests, test) && !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	if len(tests) == 0 {
		return nil, errors.New("the endpoint named no test file of the project")
	}
	return tests, nil
}

func (e Endpoint) post(ctx context.Context, question Question) ([]string, error) {
	if e.URL == "" {
		return nil, errors.New("intelligence.endpoint (PROBE_LLM_ENDPOINT) is not set")
	}
	body, err := json.Marshal(question)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	client := http.Client{Timeout: e.Timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the endpoint answered with status %d", response.StatusCode)
	}
	var answer struct{ Tests []string }
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&answer) != nil {
		return nil, errors.New(`the endpoint did not answer in time with {"tests":[...]} of at most 1 MiB`)
	}
	return answer.Tests, nil
}
