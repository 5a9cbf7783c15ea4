// Command web serves the smallest game that a page plays. In its folder, run "go generate ./..." and then "go run .".
package main

import (
	"context"
	"flag"
	"log"
	"net/http"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/web/rules"
	"github.com/sightline/sightline/transport/ws"
)

func main() {
	address := flag.String("listen", "localhost:8080", "the address of the page")
	flag.Parse()
	anyone := func(context.Context, []byte) (sightline.Login, error) { return sightline.Login{Separate: true}, nil }
	server, err := sightline.NewServer(sightline.NewWorld(), rules.Schema(), sightline.Admit(anyone))
	if err != nil {
		log.Fatal(err)
	}
	server.AddSystem(rules.Move)
	server.OnJoin(func(player sightline.PlayerID, _ string) {
		server.Spawn(func(e sightline.Entity) {
			sightline.Set(server, e, sightline.Owner{Player: player})
			sightline.Set(server, e, sightline.Position{X: 100, Y: 100})
		})
	})
	http.Handle("/play", ws.Handler(server.Accept))
	http.Handle("/", http.FileServer(http.Dir("page")))
	go func() { log.Fatal(http.ListenAndServe(*address, nil)) }()
	log.Fatal(server.Run(context.Background()))
}
