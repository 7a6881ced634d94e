package task

// KindOpenAPI takes an OpenAPI and answers with one Operations. Only an interactive runner does it.
const KindOpenAPI = "openapi"

// OpenAPI asks for a document's operations, and for a judgement of any responses to them.
type OpenAPI struct {
	// Root is absolute. References may lead to files in it, and nowhere else.
	Root string `json:"root"`
	Spec string `json:"spec"`
	// Responses are by the operation's name.
	Responses map[string]Response `json:"responses,omitempty"`
}

// Operations is a document's, by path and then method.
type Operations struct {
	Operations []Operation `json:"operations"`
	// Files are those of the document.
	Files []string `json:"files"`
}

// Operation is a method on a path.
type Operation struct {
	Method string `json:"method"`
	// Path is as the document has it, and Base is its server's.
	Path string `json:"path"`
	Base string `json:"base,omitempty"`
	// Skipped says why there is no Request.
	Skipped string  `json:"skipped,omitempty"`
	Request Request `json:"request"`
	// Breaches are the ways in which its response differs from the document. Each goes on from the name.
	Breaches []string `json:"breaches,omitempty"`
}

// Name is as in "GET /users/{id}".
func (o Operation) Name() string { return o.Method + " " + o.Path }

// Request is made of an operation's examples.
type Request struct {
	Method string `json:"method"`
	// URI has the path and the query.
	URI     string            `json:"uri"`
	Headers map[string]string `json:"headers,omitempty"`
	Cookies map[string]string `json:"cookies,omitempty"`
	Body    string            `json:"body,omitempty"`
	// Form has the fields of a form, in place of a Body.
	Form any `json:"form,omitempty"`
}

// Response is the app's.
type Response struct {
	Status int    `json:"status"`
	Type   string `json:"type"`
	Body   []byte `json:"body"`
	// Exception is one that the app turned into the response.
	Exception string `json:"exception,omitempty"`
}
