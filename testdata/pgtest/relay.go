package pgtest

import (
	"math"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Relay stands between a client and the server, so that one test can take the
// server away while the others keep it.
type Relay struct {
	// URL is the store, reached through the relay.
	URL string

	mu     sync.Mutex
	left   int  // how many more reads to pass on
	silent bool // whether connections then hang, or close
	conns  []net.Conn
}

// NewRelay relays to a store from this package, until the test ends.
func NewRelay(tb testing.TB, location string) *Relay {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	u, _ := url.Parse(location)
	server := u.Host
	u.Host = listener.Addr().String()
	r := &Relay{URL: u.String(), left: math.MaxInt}
	tb.Cleanup(func() {
		_ = listener.Close()
		r.Restore()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream, err := new(net.Dialer).DialContext(tb.Context(), "tcp", server)
			if err != nil {
				_ = client.Close()
				continue
			}
			r.mu.Lock()
			r.conns = append(r.conns, client, upstream)
			r.mu.Unlock()
			go r.pass(client, upstream)
			go r.pass(upstream, client)
		}
	}()
	return r
}

func (r *Relay) pass(from, to net.Conn) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		r.mu.Lock()
		r.left--
		gone, silent := r.left < 0, r.silent
		r.mu.Unlock()
		if gone && silent {
			return
		}
		if gone || err != nil {
			_, _ = from.Close(), to.Close()
			return
		}
		_, _ = to.Write(buffer[:n]) // The other direction notices a failure.
	}
}

// CutAfter closes every connection that is used after that many more messages.
func (r *Relay) CutAfter(messages int) { r.set(messages, false) }

// HangAfter passes on nothing after that many more messages, and closes nothing.
func (r *Relay) HangAfter(messages int) { r.set(messages, true) }

// Restore brings the server back, without its old connections.
func (r *Relay) Restore() {
	r.set(math.MaxInt, false)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		_ = conn.Close()
	}
	r.conns = nil
}

func (r *Relay) set(left int, silent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.left, r.silent = left, silent
}
