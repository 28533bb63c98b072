package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainTime is how long requests may still be answered after the input has ended.
const drainTime = 2 * time.Second

// stdio carries one message a line. The SDK's own transport ends at the first
// line that it cannot read, and with it every advisor call under way; and at the
// end of the input it drops the answers still due, so a pipe would get none.
type stdio struct {
	in  io.Reader
	out io.Writer
	// hungUp is called once the input has ended and been drained.
	hungUp func()

	messages   chan jsonrpc.Message
	readErr    error // set before messages is closed
	closed     <-chan struct{}
	close      func()
	writing    sync.Mutex
	unanswered atomic.Int64
}

func (c *stdio) Connect(ctx context.Context) (mcp.Connection, error) {
	ctx, cancel := context.WithCancel(ctx)
	c.messages, c.closed, c.close = make(chan jsonrpc.Message), ctx.Done(), cancel
	go c.scan() // A read of stdin cannot be interrupted, so nothing waits for this.
	return c, nil
}

func (c *stdio) scan() {
	defer close(c.messages)
	for in := bufio.NewReader(c.in); c.readErr == nil; {
		var line []byte
		line, c.readErr = readLine(in)
		message, ok := c.decode(line)
		if !ok {
			continue
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			c.unanswered.Add(1)
		}
		select {
		case c.messages <- message:
		case <-c.closed:
			c.readErr = io.EOF
			return
		}
	}
	for start := time.Now(); c.unanswered.Load() > 0 && time.Since(start) < drainTime; {
		time.Sleep(5 * time.Millisecond)
	}
	if errors.Is(c.readErr, io.EOF) {
		c.hungUp()
	}
}

// readLine keeps little more of a line than the limit.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for more := true; more; {
		var part []byte
		if part, more, err = in.ReadLine(); len(line) <= mcp.DefaultMaxLineLength {
			line = append(line, part...)
		}
	}
	return line, err
}

// decode answers a line that is no message, and skips a blank one.
func (c *stdio) decode(line []byte) (jsonrpc.Message, bool) {
	var refusal jsonrpc.Error
	switch {
	case len(bytes.TrimSpace(line)) == 0:
		return nil, false
	case len(line) > mcp.DefaultMaxLineLength:
		refusal = jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the line is over %d bytes", mcp.DefaultMaxLineLength)}
	case !json.Valid(line):
		refusal = jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON"}
	default:
		if message, err := jsonrpc.DecodeMessage(line); err == nil {
			return message, true
		}
		refusal = jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is not one JSON-RPC 2.0 message"}
	}
	_ = c.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, refusal.Code, refusal.Message)) // The next answer reports a broken output.
	return nil, false
}

func (c *stdio) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-c.messages:
		if !ok {
			return nil, c.readErr
		}
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

func (c *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer c.unanswered.Add(-1)
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *stdio) writeLine(line []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *stdio) Close() error {
	c.close()
	return nil
}

func (*stdio) SessionID() string { return "" }
