package task

import (
	"time"

	"probe/internal/base/fault"
)

// KindBrowse takes a Browse and answers with one Browsed. Only an interactive runner does it.
const KindBrowse = "browse"

// The actions of a Step.
const (
	Goto  = "goto"
	Fill  = "fill"
	Click = "click"
)

// Step is one thing to do on a page.
type Step struct {
	Action   string `json:"action"`
	URL      string `json:"url,omitempty"`
	Selector string `json:"selector,omitempty"`
	Value    string `json:"value,omitempty"`
}

// Browse is a visit in a browser that remembers nothing of any other.
type Browse struct {
	// Binary is Chromium's, unless Lightpanda is set.
	Binary     string `json:"binary"`
	Lightpanda bool   `json:"lightpanda,omitempty"`
	Keep       bool   `json:"keep,omitempty"`
	// Steps begin with a Goto. Each URL is absolute.
	Steps    []Step   `json:"steps"`
	Contains []string `json:"contains,omitempty"`
	Absent   []string `json:"absent,omitempty"`
	// Status is 0 for any below 400.
	Status     int  `json:"status,omitempty"`
	Screenshot bool `json:"screenshot,omitempty"`
	// Timeout leaves out the browser's start. Zero means no limit.
	Timeout time.Duration `json:"timeout"`
}

// Browsed is how a visit ended.
type Browsed struct {
	// PID is that of a browser that is kept.
	PID    int    `json:"pid,omitempty"`
	Status int    `json:"status,omitempty"`
	URL    string `json:"url,omitempty"`
	// ErrorID is set if Failures has the reason why there is no verdict.
	ErrorID  fault.ID `json:"error_id,omitempty"`
	Failures []string `json:"failures,omitempty"`
	// Console, Text and Screenshot are for a visit with failures.
	Console    []string `json:"console,omitempty"`
	Text       string   `json:"text,omitempty"`
	Screenshot []byte   `json:"screenshot,omitempty"`
}
