package mcpserver

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainTime is how long requests may still be answered after the input has ended.
const drainTime = 2 * time.Second

// stdio is the SDK's transport, except at the end of the input. There the SDK
// drops the answers that are still due, so requests from a pipe would get none.
type stdio struct {
	in  io.Reader
	out io.Writer
	// hungUp is called once the input has ended and been drained.
	hungUp func()
}

func (t stdio) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := (&mcp.IOTransport{Reader: io.NopCloser(t.in), Writer: unclosed{t.out}}).Connect(ctx)
	return &draining{Connection: conn, hungUp: t.hungUp}, err
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

type draining struct {
	mcp.Connection
	hungUp     func()
	unanswered atomic.Int64
}

func (c *draining) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.unanswered.Add(1)
	}
	if errors.Is(err, io.EOF) {
		for start := time.Now(); c.unanswered.Load() > 0 && time.Since(start) < drainTime; {
			time.Sleep(5 * time.Millisecond)
		}
		c.hungUp()
	}
	return message, err
}

func (c *draining) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer c.unanswered.Add(-1)
	}
	return c.Connection.Write(ctx, message)
}
