package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"probe/internal/tool"
	"probe/results"
)

// addPrompt offers a tool's value.prompt as the prompt of the same name.
func addPrompt(server *mcp.Server, t tool.Tool, run Invoker) {
	properties := t.Schema().Properties
	prompt := &mcp.Prompt{Name: t.Name, Description: t.Summary + "."}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		prompt.Arguments = append(prompt.Arguments, &mcp.PromptArgument{Name: name, Description: properties[name].Description})
	}
	server.AddPrompt(prompt, func(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		// A prompt's arguments are all text, and a client sends those that were left blank.
		arguments := map[string]any{}
		for name, text := range request.Params.Arguments {
			if properties[name].Type != "string" && json.Valid([]byte(text)) {
				arguments[name] = json.RawMessage(text)
			} else if text != "" {
				arguments[name] = text
			}
		}
		text, err := promptText(ctx, t, arguments, run)
		if err != nil {
			return nil, err
		}
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
	})
}

func promptText(ctx context.Context, t tool.Tool, arguments map[string]any, run Invoker) (string, error) {
	encoded, _ := json.Marshal(arguments)
	input, err := t.Decode(encoded)
	if err != nil {
		return "", err
	}
	result, err := run(ctx, t, input, nil)
	if err == nil && result.Status != results.Passed {
		err = errors.New(result.Failures[0].Message)
	}
	var value struct{ Prompt string }
	encoded, _ = json.Marshal(result.Value)
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value.Prompt, err
}
