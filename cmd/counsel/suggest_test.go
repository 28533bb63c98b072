package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["catalogue"] = catalogueCommand
	commands["expand"] = expandCommand
}

// catalogue DIR serves the files in DIR on a loopback port, at $CATALOGUE, and appends each request to $WORK/requests.
// Below /slow it never answers, below /endless it never stops, and below /down it fails.
func catalogueCommand(ts *testscript.TestScript, _ bool, args []string) {
	log, err := os.OpenFile(ts.Getenv("WORK")+"/requests", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	ts.Check(err)
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	mux.HandleFunc("/slow/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/down/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	mux.HandleFunc("/endless/", func(w http.ResponseWriter, _ *http.Request) {
		for _, err := io.WriteString(w, `{"skills":[`); err == nil; {
			_, err = io.WriteString(w, strings.Repeat(`{"name":"billing"},`, 4096))
		}
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(log, r.Method, r.RequestURI)
		mux.ServeHTTP(w, r)
	}))
	ts.Defer(func() {
		server.Close()
		_ = log.Close()
	})
	ts.Setenv("CATALOGUE", server.URL)
}

// expand FROM TO copies a file, with the script's variables filled in.
func expandCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
