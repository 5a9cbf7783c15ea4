package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/moment"
)

// maxReplay is the most bytes of a file that the inspector opens.
const maxReplay = 512 << 20

// replay is the file that was opened last.
type replay struct {
	*moment.Recording
	run uint64
}

type openedReplay struct{ Run, First, Last uint64 }

func (in *inspector) openReplay(w http.ResponseWriter, r *http.Request) {
	world := in.find(r.URL.Query().Get("room"))
	if world == nil {
		http.Error(w, "a replay is read by the schema of a room: choose one that is open", http.StatusBadRequest)
		return
	}
	tooLarge := fmt.Sprintf("the file is past the limit of %d MB: export a part of it", maxReplay>>20)
	if r.ContentLength > maxReplay {
		http.Error(w, tooLarge, http.StatusRequestEntityTooLarge)
		return
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxReplay))
	if err != nil {
		http.Error(w, "the file did not arrive whole: "+err.Error(), http.StatusBadRequest)
		return
	}
	recording, err := moment.OpenRecording(data, engine.ViewOf(world.server).Schema())
	if err != nil {
		http.Error(w, "the file cannot be opened: "+err.Error(), http.StatusBadRequest)
		return
	}
	opened := &replay{recording, newRun()}
	in.replay.Store(opened)
	serveJSON(w, openedReplay{opened.run, recording.First, recording.Last})
}

var errReplayGone = errors.New("that replay is no longer open")

func (r *replay) picture(ctx context.Context, asked request) (*frame, error) {
	if r == nil || r.run != asked.run {
		return nil, errReplayGone
	}
	tick := min(max(asked.moment, r.First), r.Last)
	s := &shot{number: tick, tick: tick, parts: []part{{name: "replay", source: r.At(tick)}}, names: map[sightline.PlayerID]string{}}
	for _, p := range r.Players {
		s.names[p.ID] = moment.Clip(p.Identity, moment.MaxName)
	}
	f := compose(ctx, s, asked)
	f.Run, f.TickRate = r.run, r.TickRate
	return f, nil
}
