package history_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/counsel/counsel/engine"
	"github.com/counsel/counsel/engine/history"
	"github.com/counsel/counsel/engine/project"
)

func ExampleHistory_Inbox() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	p, err := project.Open(ctx, project.Options{Dir: dir, Env: []string{"HOME=" + dir}})
	if err != nil {
		log.Panic(err)
	}
	defer p.Close()

	// With no backend chosen, a consult waits for someone to answer it.
	_, err = engine.New(p).Consult(ctx, engine.Request{Trigger: "tradeoff", Options: []string{"poll", "push"}, Question: "Which?"})
	if err != nil {
		log.Panic(err)
	}
	waiting, err := history.New(p).Inbox(ctx)
	if err != nil {
		log.Panic(err)
	}
	for _, w := range waiting {
		fmt.Printf("%s needs: %s (%s)\n", w.Artifact, w.Needs, w.Reason)
	}
	// Output: poll | push needs: answer (round 1 waits for critic)
}
