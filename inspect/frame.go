package inspect

import (
	"encoding/binary"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/sightline/sightline"
)

// A frame is one commit as the page draws it. It is sent as the length of its JSON, that JSON, and then the marks.
type frame struct {
	Tick    uint64
	Pairs   int
	Players []player
	// Viewer is missing unless the player that was asked for is in the game.
	Viewer *sightline.PlayerStats `json:",omitempty"`
	// The page charts how these totals grow. The first of each list is the whole, and the rest are parts of it.
	Time, Bytes []total

	Sources      []source
	Blocks       []block
	Walls        []segment `json:",omitzero"`
	WallsVersion string
	Entity       *entity `json:",omitempty"`
}

type player struct {
	ID   sightline.PlayerID
	Team sightline.TeamID `json:",omitempty"`
	Name string           `json:",omitempty"`
}

type total struct {
	Name  string
	Total int64
}

// markBuffers spare the tick the page faults of fresh memory. They are freed when no page is open.
var markBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (in *inspector) serveFrame(w http.ResponseWriter, r *http.Request) {
	asked, err := parseRequest(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var f frame
	marks := markBuffers.Get().(*[]byte)
	if err := in.turns.take(r.Context(), func() { f, *marks = in.read(asked, (*marks)[:0]) }); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer markBuffers.Put(marks)
	text, err := json.Marshal(&f)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	for _, part := range [][]byte{binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text, *marks} {
		_, _ = w.Write(part) // it fails only if the browser has gone
	}
}

// read runs on the goroutine that ticks, so it only copies: the encoding waits for the request's own.
func (in *inspector) read(asked request, marks []byte) (frame, []byte) {
	stats, world := in.server.Stats(), newSurvey(in.server, asked)
	f := frame{Tick: stats.Tick, Pairs: stats.Pairs, Time: in.times(stats.Total), Bytes: bytesSent(stats)}
	for i, p := range stats.Players {
		f.Players = append(f.Players, player{ID: p.Player, Team: in.server.Team(p.Player)})
		if in.playerName != nil {
			f.Players[i].Name = clip(in.playerName(p.Player), maxName)
		}
		if p.Player == asked.player {
			f.Viewer = &stats.Players[i]
		}
	}
	f.Sources, f.Entity = world.sources(), world.describe(asked.entity)
	if asked.blocks {
		f.Blocks = world.blocks()
	}
	f.WallsVersion = world.wallsVersion()
	if f.WallsVersion != asked.walls {
		f.Walls = world.walls()
	}
	return f, world.appendMarks(marks)
}

// times takes the inspector's own time out of the phase in which it runs.
func (in *inspector) times(sum sightline.Phases) []total {
	phase := func(name string, d time.Duration) total { return total{name, d.Nanoseconds()} }
	return []total{
		phase("in all", sum.Sum()), phase("receive", sum.Receive-in.turns.spent), phase("simulate", sum.Simulate),
		phase("commit", sum.Commit), phase("serialize", sum.Serialize), phase("inspector", in.turns.spent),
	}
}

func bytesSent(stats sightline.Stats) []total {
	totals := []total{{"in all", int64(stats.BytesSent)}}
	for _, c := range stats.Components {
		totals = append(totals, total{c.Name, int64(c.BytesSent)})
	}
	return totals
}
