package mcpserver

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// quietTransport sends no answer to a request that the client has cancelled. The SDK would, and
// the TypeScript client reports such an answer as an error of the connection.
type quietTransport struct{ mcp.Transport }

func (t quietTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &quietConnection{Connection: conn}, nil
}

type quietConnection struct {
	mcp.Connection
	// awaited has the ids of the requests that are neither answered nor cancelled.
	awaited sync.Map
}

func (c *quietConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	var params mcp.CancelledParams
	switch request, ok := message.(*jsonrpc.Request); {
	case !ok:
	case request.IsCall():
		c.awaited.Store(request.ID, true)
	case request.Method == "notifications/cancelled" && json.Unmarshal(request.Params, &params) == nil:
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil {
			c.awaited.Delete(id)
		}
	}
	return message, err
}

func (c *quietConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok && response.ID.IsValid() {
		if _, awaited := c.awaited.LoadAndDelete(response.ID); !awaited {
			return nil
		}
	}
	return c.Connection.Write(ctx, message)
}
