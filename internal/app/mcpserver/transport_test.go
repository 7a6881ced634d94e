package mcpserver

import (
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type sent struct{ strings.Builder }

func (*sent) Close() error { return nil }

func TestACancelledRequestGetsNoAnswer(t *testing.T) {
	const script = `{"jsonrpc":"2.0","id":1,"method":"ping"}
{"jsonrpc":"2.0","id":"1","method":"ping"}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}
`
	var output sent
	conn, err := quietTransport{&mcp.IOTransport{Reader: io.NopCloser(strings.NewReader(script)), Writer: &output}}.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	var ids []jsonrpc.ID
	for range strings.Lines(script) {
		message, err := conn.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, message.(*jsonrpc.Request).ID)
	}
	for _, id := range ids[:2] {
		if err := conn.Write(t.Context(), &jsonrpc.Response{ID: id, Result: []byte("{}")}); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := output.String(), `{"jsonrpc":"2.0","id":"1","result":{}}`+"\n"; got != want {
		t.Errorf("sent %q, want %q", got, want)
	}
}
