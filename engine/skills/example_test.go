package skills_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/counsel/counsel/engine/project"
	"github.com/counsel/counsel/engine/skills"
)

func Example() {
	ctx := context.Background()

	// A program would pass project.Options{}, for the current directory and its user's skills.
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir+"/.agents/skills", os.DirFS("../../testdata/skills/library")); err != nil {
		log.Panic(err)
	}
	p, err := project.Open(ctx, project.Options{Dir: dir, Env: []string{}})
	if err != nil {
		log.Panic(err)
	}
	defer p.Close()

	library := skills.New(p)
	for _, request := range []string{"fix a bug", "what is the weather in Oslo?"} {
		route, err := library.Route(ctx, request)
		if err != nil {
			log.Panic(err)
		}
		fmt.Printf("%s: %s %q\n", route.Band, route.Action, route.Skill)
	}

	results, err := library.Search(ctx, "slow queries", skills.SearchOptions{Limit: 1})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(results[0].Path)

	listing, err := library.List(ctx, skills.Filter{Search: "PDF"})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(listing.TotalCount, listing.Skills[0].ID)

	// Output:
	// HIGH: load "systematic-debugging"
	// NONE: proceed ""
	// .agents/skills/sql-tuning/SKILL.md
	// 1 pdf-tools
}
