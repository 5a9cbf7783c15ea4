// Command tuned is the baseline of docs/benchmarks.md: what an expert writes by hand for one game, over TCP. The game marks
// its own changes. Each is encoded once, as differences, and copied to its viewers. Views are lists compared by stamps,
// and grid cells hold their coordinates. It has no ECS, acks or overrides, and leaves out frame lengths, owners, the
// reasons for removals and a pawn's first ammo, which all favours it.
//
//	go run ./bench/peers/tuned WORKLOAD [SEED]
package main

import (
	"encoding/json"
	"log"
	"os"
	"strconv"
	"strings"
	"time"
)

type workload struct{ players, entities, moverEvery, side, sight int }

var workloads = map[string]workload{
	"arena":  {10, 500, 1, 256, 48},
	"royale": {100, 50_000, 20, 2048, 128},
	"mmo":    {1000, 100_000, 5, 2048, 64},
	"crowd":  {1000, 2000, 1, 128, 64},
	"huge":   {10_000, 1_000_000, 5, 6476, 64},
}

const warmTicks, timedTicks = 64, 128

type game struct {
	workload
	solid                   bool
	seed, lastID, stamp     uint32
	unit, size              int32
	cellSize, columns       int32
	world                   []entity
	sent                    []sent
	notes                   []note
	movers, marked, encoded []int32
	cells                   [][]spot
	views                   [][]viewed
	spare                   []viewed
	records, frame          []byte
}

func newGame(w workload, solid bool, seed uint32) *game {
	g := &game{workload: w, solid: solid, seed: seed, unit: 32, views: make([][]viewed, w.players)}
	if solid {
		g.unit = 1024
	}
	g.size, g.cellSize = int32(w.side)*g.unit, int32(w.sight)*g.unit/2
	g.columns = g.size/g.cellSize + 1
	g.world, g.sent, g.notes = make([]entity, w.entities), make([]sent, w.entities), make([]note, w.entities)
	g.cells = make([][]spot, g.columns*g.columns)
	for i := range g.world {
		g.world[i].cell = -1
		g.place(i, 0)
		if g.moves(i) {
			g.movers = append(g.movers, int32(i))
		}
	}
	return g
}

func main() {
	args := append(os.Args[1:], "1", "")
	name, solid := strings.CutSuffix(args[0], "3d")
	w, known := workloads[name]
	seed, err := strconv.ParseUint(args[1], 10, 32)
	if !known || err != nil {
		log.Fatal("usage: tuned arena|royale|mmo|crowd|huge[3d] [SEED]")
	}
	g := newGame(w, solid, uint32(seed))
	var total, worst time.Duration
	var bytes, pairs int
	for t := 1; t <= warmTicks+timedTicks; t++ {
		if t == warmTicks+1 {
			total, worst, bytes = 0, 0, 0
		}
		start := time.Now()
		g.simulate(t)
		g.commit()
		for player := range g.players {
			g.writeFrame(player, t)
			bytes += len(g.frame)
		}
		took := time.Since(start)
		total, worst = total+took, max(worst, took)
	}
	for _, view := range g.views {
		pairs += len(view)
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{
		"peer": "hand-tuned grid", "workload": args[0], "pairs": pairs,
		"ms_per_tick": total.Seconds() * 1e3 / timedTicks, "worst_ms": worst.Seconds() * 1e3,
		"bytes_per_player_tick": float64(bytes) / timedTicks / float64(g.players),
	}); err != nil {
		log.Fatal(err)
	}
}
