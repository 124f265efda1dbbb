// Package mcpserver offers the stages to an agent as MCP tools. Each connection
// is a session, of which the server holds the sources of the cells and no values.
// It decides no verdict: a tool's outcome and diagnostics are those of the stages.
package mcpserver

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/internal/inspect"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
)

// Stages runs one tenant's proposals, here or in a fleet.
type Stages interface {
	Run(ctx context.Context, proposal *job.Proposal) (*job.Verdict, error)
	Check(ctx context.Context, proposal *job.Proposal) (*job.Checked, error)
	// Continue gives the proposal of the next cell what it needs of a verdict: its trail, and the files it wrote.
	Continue(ctx context.Context, next *job.Proposal, verdict *job.Verdict) error
	// ReadOutput returns up to length bytes from offset, and the size of the whole. The error may be fs.ErrNotExist.
	ReadOutput(ctx context.Context, digest string, offset, length int64) (data []byte, size int64, err error)
}

type server struct {
	stages   Stages
	sessions *sessions
	// reading has an element for each part of an output that is being read.
	reading chan struct{}
}

type runArguments struct {
	Code  string `json:"code" jsonschema:"Python source: the next cell of the session"`
	Reset bool   `json:"reset,omitempty" jsonschema:"forget all earlier cells first"`
}

type checkArguments struct {
	Code string `json:"code" jsonschema:"Python source, as it would be given to run_python"`
}

type inspectArguments struct {
	Path string `json:"path" jsonschema:"a file or a directory, as a program would name it; . is the working directory"`
}

// New returns a server for one tenant.
func New(stages Stages) *mcp.Server {
	s := &server{stages: stages, sessions: newSessions(), reading: make(chan struct{}, 2)}
	tools := mcp.NewServer(&mcp.Implementation{Name: "skilleffect", Title: "SkillEffect", Version: job.Build()}, &mcp.ServerOptions{
		Instructions: instructions,
		// Nothing is ever listed anew or logged, so the server never speaks first.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}},
	})
	tools.AddReceivingMiddleware(s.sessions.admit, requireUnicode)
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	mcp.AddTool(tools, &mcp.Tool{
		Name: "run_python", Description: runDescription(),
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)},
	}, s.run)
	mcp.AddTool(tools, &mcp.Tool{Name: "check_python", Description: checkDescription, Annotations: readOnly}, s.check)
	mcp.AddTool(tools, &mcp.Tool{Name: "inspect_file", Description: inspectDescription, Annotations: readOnly}, s.inspect)
	tools.AddResource(&mcp.Resource{
		Name: "reference", URI: referenceURI, MIMEType: plainText, Description: "Every supported module, class and member",
	}, readReference)
	tools.AddResourceTemplate(&mcp.ResourceTemplate{
		Name: "output", URITemplate: outputPrefix + "{digest}{?part}", Description: "The whole of a standard output or a written file",
	}, s.readOutput)
	return tools
}

// Serve speaks MCP on standard input and output until the client leaves or ctx ends.
func Serve(ctx context.Context, stages Stages) error {
	server := New(stages)
	// The SDK waits for the calls under way before it returns.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(call context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, cancel := context.WithCancel(call)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			return next(call, method, request)
		}
	})
	if err := server.Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

func requireUnicode(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil && !job.IsUnicode(call.Params.Arguments) {
			return textResult("the arguments are not UTF-8, or hold half of a surrogate pair", true), nil
		}
		return next(ctx, method, request)
	}
}

func (s *server) run(ctx context.Context, _ *mcp.CallToolRequest, arguments runArguments) (*mcp.CallToolResult, *Result, error) {
	session := sessionOf(ctx)
	select {
	case session.turn <- struct{}{}:
		defer func() { <-session.turn }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if arguments.Reset { // files outlive variables
		session.next.Store(&job.Proposal{Inputs: session.next.Load().Inputs})
	}
	verdict, err := s.stages.Run(ctx, session.proposal(arguments.Code))
	if err != nil {
		return nil, nil, err
	}
	result, err := s.present(ctx, verdict)
	if err != nil {
		return nil, nil, err
	}
	if verdict.Report.Trail != nil {
		next := session.after(arguments.Code)
		if err := s.stages.Continue(ctx, next, verdict); err != nil {
			return nil, nil, err
		}
		session.next.Store(next)
		result.Cell = len(next.Cells)
	}
	return result.answer(), result, nil
}

func (s *server) check(ctx context.Context, _ *mcp.CallToolRequest, arguments checkArguments) (*mcp.CallToolResult, *Checked, error) {
	verdict, err := s.stages.Check(ctx, sessionOf(ctx).proposal(arguments.Code))
	if err != nil {
		return nil, nil, err
	}
	checked := checkedOf(verdict)
	return textResult(checked.String(), false), checked, nil
}

func (s *server) inspect(ctx context.Context, _ *mcp.CallToolRequest, arguments inspectArguments) (*mcp.CallToolResult, *inspect.Report, error) {
	inputs := sessionOf(ctx).next.Load().Inputs
	report, err := inspect.File(ctx, func(ctx context.Context, proposal *job.Proposal) (*job.Verdict, error) {
		proposal.Inputs = append(proposal.Inputs, inputs...)
		return s.stages.Run(ctx, proposal)
	}, registry.Relations(), arguments.Path)
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		err = errors.New(decline.Diagnostics[0].Format(arguments.Path))
	}
	if err != nil {
		return nil, nil, err
	}
	return textResult(report.String(), false), report, nil
}

func textResult(text string, failed bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}
}
