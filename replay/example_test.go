package replay_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/replay"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	schema := sightline.NewSchema()
	server, err := sightline.NewServer(sightline.NewWorld(), schema)
	check(err)
	player := server.AddPlayer()
	for x := range 2 {
		e := server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, sightline.Position{X: float64(x)}) })
		if x == 1 {
			server.HideFrom(player, e)
		}
	}

	var disk bytes.Buffer
	recorder, err := replay.Record(server, &disk)
	check(err)
	for range 100 {
		check(server.Tick())
	}
	check(recorder.Close())

	file, err := replay.OpenBytes(disk.Bytes())
	check(err)
	playback, err := file.Play(sightline.NewWorld(), schema, replay.As(player))
	check(err)
	check(playback.Seek(50))
	check(playback.Update())
	for _, at := range sightline.All[sightline.Position](playback.Client) {
		fmt.Println(playback.Tick(), *at)
	}
	// Output: 50 {0 0 0}
}
