package inspect

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"net/http"

	"github.com/sightline/sightline/internal/moment"
	"github.com/sightline/sightline/spatial"
)

// A frame is one moment as the page draws it. It is sent as the length of its JSON, that JSON, and then the marks.
type frame struct {
	Run, Moment, Tick uint64
	TickRate          int
	Clustered         bool
	// Stalled is the seconds since this moment, if the server has not ticked since.
	Stalled float64
	// Steps are the moments that a frozen page can go to.
	Steps []step

	Nodes   []node
	Regions []region
	Players []player
	Kinds   []moment.Kind
	Layers  []spatial.Layer
	Eyes    []moment.Eye
	Blocks  []moment.Block
	// Walls is missing if the page has this version of them.
	Walls        []moment.Segment `json:",omitzero"`
	WallsVersion string
	Entity       *entity `json:",omitempty"`

	marks []mark
}

type step struct{ Moment, Tick uint64 }

// A node is a server. With a Failure, its part of the picture is missing.
type node struct {
	moment.Load
	Name, Failure string
	Gateway       bool
	Simulated     int
}

// A region's, a player's and a mark's Node is an index of the frame's Nodes. A region with no worker has -1.
type (
	region struct {
		X, Y, Size float64
		Node       int
	}
	player struct {
		moment.Player
		Node int
	}
	mark struct {
		moment.Mark
		node int
	}
)

// markWords is the 32-bit words of a mark, which are little-endian. page/marks.js has the same layout.
const markWords = 9

func (m *mark) append(to []byte) []byte {
	for _, word := range [markWords]uint32{
		math.Float32bits(m.X), math.Float32bits(m.Y), uint32(m.Name >> 32), uint32(m.Name),
		uint32(m.Owner), uint32(m.Layer), m.Flags, m.Kind, uint32(m.node),
	} {
		to = binary.LittleEndian.AppendUint32(to, word)
	}
	return to
}

var errRoomClosed = errors.New("that room is not open")

func (in *inspector) picture(ctx context.Context, asked request) (*frame, error) {
	if asked.replay {
		return in.replay.Load().picture(ctx, asked)
	}
	if w := in.find(asked.room); w != nil {
		return w.picture(ctx, asked)
	}
	return nil, errRoomClosed
}

func (in *inspector) serveFrame(w http.ResponseWriter, r *http.Request) {
	asked, err := parseRequest(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	f, err := in.picture(r.Context(), asked)
	if errors.Is(err, errNoTick) {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusGone)
		return
	}
	text, err := json.Marshal(f)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	body := make([]byte, 0, 4+len(text)+4*markWords*len(f.marks))
	body = append(binary.LittleEndian.AppendUint32(body, uint32(len(text))), text...)
	for i := range f.marks {
		body = f.marks[i].append(body)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(body) // it fails only if the browser has gone
}
