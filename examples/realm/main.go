// Realm is a persistent world with logins, a dungeon and a trade. Two bots play it over WebSockets, it restarts, and
// they carry on where they were. The same rules run on one server, or with -workers on a cluster.
//
// Copy from schema.go, accounts.go and rules.go, and from server.go or cluster.go.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	r := realm{game: newGame()}
	flag.StringVar(&r.folder, "folder", "", "keep the world in this `folder`, for the next run (default: a temporary one)")
	flag.IntVar(&r.workers, "workers", 0, "run a cluster with this `number` of workers, and not one server")
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait
	if err := run(ctx, r, os.Stdout); err != nil {
		log.Fatal("realm: ", err)
	}
}

func run(ctx context.Context, r realm, out io.Writer) (err error) {
	if r.workers < 0 || r.workers > regions {
		return fmt.Errorf("-workers must be from 0 to %d", regions)
	}
	if r.folder == "" {
		r.folder, err = os.MkdirTemp("", "realm-")
		defer os.RemoveAll(r.folder)
	} else {
		err = os.MkdirAll(r.folder, 0o700)
	}
	if err != nil {
		return err
	}
	for _, heading := range []string{"The realm starts.", "The realm has stopped, and starts again from the disk."} {
		fmt.Fprintln(out, heading)
		err := r.serve(ctx, func(ctx context.Context, url string) error {
			return playADay(&party{ctx: ctx, url: url, schema: r.game.schema}, out)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
