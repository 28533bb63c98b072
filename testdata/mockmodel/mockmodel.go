// Package mockmodel is a scripted model on loopback, for tests only. One server
// speaks Anthropic Messages, OpenAI Responses and chat completions, and Gemini,
// well enough for the real agent programs.
package mockmodel

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// What every answer reports.
const (
	Model          = "mock-model"
	InputTokens    = 120
	OutputTokens   = 30 // visible
	ThinkingTokens = 10
)

// Turn is the answer to one request.
type Turn struct {
	Text   string
	Tool   *ToolCall
	CutOff bool // stop at the token limit

	Status int         // an error status, with Text as its message
	Header http.Header // added to the response
	Body   string      // sent as it is, in place of the wire format
	Hang   bool        // never answer
}

// ToolCall makes the model call a tool, by the name that the program gave it.
type ToolCall struct {
	Name      string
	Args      any    // encoded as JSON
	Namespace string // Responses only: the tool's namespace, if it has one
	Input     string // Responses only: the text for a free-form tool such as apply_patch
}

// Request is a request for an answer. Token counts and the like are not recorded.
type Request struct {
	Index  int // from 0
	Path   string
	Header http.Header
	Body   string
}

// Text returns every string in the request's JSON, decoded, one to a line.
func (r Request) Text() string {
	var text strings.Builder
	for dec := json.NewDecoder(strings.NewReader(r.Body)); ; {
		token, err := dec.Token()
		if err != nil {
			return text.String()
		}
		if s, ok := token.(string); ok {
			text.WriteString(s + "\n")
		}
	}
}

// Server is a running model.
type Server struct {
	URL string // without "/v1"

	script   func(Request) Turn
	mu       sync.Mutex
	requests []Request
}

// Start serves the turns in order, and the last one from then on, until the test ends.
func Start(t testing.TB, turns ...Turn) *Server {
	return StartFunc(t, func(r Request) Turn { return turns[min(r.Index, len(turns)-1)] })
}

// StartFunc serves what script returns for each request, until the test ends.
func StartFunc(t testing.TB, script func(Request) Turn) *Server {
	s := &Server{script: script}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	write := formatFor(r.URL.Path)
	if err != nil || write == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	req := Request{Index: len(s.requests), Path: r.URL.Path, Header: r.Header, Body: string(body)}
	s.requests = append(s.requests, req)
	s.mu.Unlock()

	turn := s.script(req)
	maps.Copy(w.Header(), turn.Header)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case turn.Hang:
		<-r.Context().Done()
	case turn.Body != "":
		w.WriteHeader(cmp.Or(turn.Status, http.StatusOK))
		_, _ = io.WriteString(w, turn.Body)
	case turn.Status != 0:
		w.WriteHeader(turn.Status)
		send(w, object{"type": "error", "error": object{"type": "api_error", "code": turn.Status, "message": turn.Text}})
	default:
		write(w, req, turn)
	}
}
