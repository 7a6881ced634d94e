package event

// CommandQuestion asks whether confined code may start a command line. PHP waits for the reply.
type CommandQuestion struct {
	Header
	Line string `json:"line"`
	// Reply names the file in the scratch folder that is to hold "true" or "false".
	Reply string `json:"reply"`
}
