package inspect

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// A survey reads the last commit, on the goroutine that ticks.
type survey struct {
	engine.View
	snap   *snapshot.Snapshot
	server *sightline.Server
	layer  spatial.Layer
	player *snapshot.Player // nil if there is no such player
}

func newSurvey(server *sightline.Server, asked request) *survey {
	view := engine.ViewOf(server)
	return &survey{View: view, snap: view.Snapshot(), server: server, layer: asked.layer, player: view.Snapshot().Roster.Find(asked.player)}
}

// A mark is one entity, as little-endian words of 32 bits. page/map.js has the same layout.
const (
	markX = 4 * iota
	markY
	markID
	markGeneration
	markOwner
	markLayer
	markFlags
	markSize
)

const (
	flagPlaced = 1 << iota
	flagReceived
	flagBeneath // a piece or an attached root, which is drawn at its top's place
)

// appendMarks is the one part whose cost follows the size of the world.
func (s *survey) appendMarks(marks []byte) []byte {
	received := s.received()
	marks = slices.Grow(marks, len(s.snap.Nodes)*markSize)
	for slot := range s.snap.Nodes {
		node := &s.snap.Nodes[slot]
		if !node.Alive {
			continue
		}
		place, flags := &s.snap.Places[node.Top], uint32(0)
		if place.Valid {
			flags |= flagPlaced
		}
		if received.Has(uint32(slot)) {
			flags |= flagReceived
		}
		if node.Top != uint32(slot) {
			flags |= flagBeneath
		}
		marks = marks[:len(marks)+markSize]
		mark := (*[markSize]byte)(marks[len(marks)-markSize:])
		binary.LittleEndian.PutUint32(mark[markX:], math.Float32bits(drawable(place.X)))
		binary.LittleEndian.PutUint32(mark[markY:], math.Float32bits(drawable(place.Y)))
		binary.LittleEndian.PutUint32(mark[markID:], node.Entity.ID())
		binary.LittleEndian.PutUint32(mark[markGeneration:], node.Entity.Generation())
		binary.LittleEndian.PutUint32(mark[markOwner:], uint32(node.Owner))
		binary.LittleEndian.PutUint32(mark[markLayer:], uint32(place.Layer))
		binary.LittleEndian.PutUint32(mark[markFlags:], flags)
	}
	return marks
}

func (s *survey) received() (slots dense.Bits) {
	if s.player != nil {
		for _, slot := range s.Held(s.player) {
			slots.Add(slot)
		}
	}
	return slots
}

// drawable keeps a coordinate finite in 32 bits.
func drawable(coordinate float64) float32 {
	const edge = 1e30
	if math.Abs(coordinate) > edge {
		return float32(math.Copysign(edge, coordinate))
	}
	return float32(coordinate)
}

type source struct{ X, Y, Radius, Facing, Angle float32 }

// sources lists what gives the player sight on the layer.
func (s *survey) sources() (sources []source) {
	if s.player == nil {
		return nil
	}
	for slot, sight := range s.snap.Sights.All() {
		node := &s.snap.Nodes[slot]
		shared := s.snap.Roster.Allied(s.player, node.Owner) || node.Owner == 0 && sight.Team != 0 && sight.Team == s.player.Team
		if at := &s.snap.Places[node.Top]; shared && at.Valid && at.Layer == s.layer {
			sources = append(sources, source{drawable(at.X), drawable(at.Y), drawable(sight.Radius), drawable(sight.Facing), drawable(sight.Angle)})
		}
	}
	return sources
}

// A segment is x and y of one end, then of the other.
type segment [4]float32

// A block is two opposite corners, and its count of items.
type block [5]float32

func (s *survey) blocks() (blocks []block) {
	for box, count := range s.Blocks(s.layer) {
		blocks = append(blocks, block{drawable(box.Min[0]), drawable(box.Min[1]), drawable(box.Max[0]), drawable(box.Max[1]), float32(count)})
	}
	return blocks
}

func (s *survey) wallsVersion() string { return fmt.Sprint(s.layer, "-", s.server.Walls.Version()) }

// walls is never nil, which would tell the page to keep those that it has.
func (s *survey) walls() []segment {
	walls := []segment{}
	for _, wall := range s.server.Walls.All() {
		if wall.Layer == s.layer {
			walls = append(walls, segment{drawable(wall.From.X), drawable(wall.From.Y), drawable(wall.To.X), drawable(wall.To.Y)})
		}
	}
	return walls
}
