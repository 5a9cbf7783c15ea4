package predict

import (
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/tracks"
	"github.com/sightline/sightline/spatial"
)

const (
	// maxDelay is how many ticks behind the newest frame drawing may fall.
	maxDelay = 30
	// slew is how much faster or slower than real time the view runs while its delay adapts.
	slew = 0.1
	// DefaultTeleportSpeed is the distance in one tick above which a move is a teleport, though nobody said so.
	DefaultTeleportSpeed = 10
)

// Interpolator draws the server's entities a little in the past, just far enough that the frames on both sides have
// come. It keeps no trails until it is first asked.
type Interpolator struct {
	TeleportSpeed float64

	schema *schema.Schema
	mirror *mirror.Mirror
	tracks.Tracks
	lateness  peak
	view      float64
	lastFrame uint64
	// fraction is the share of a tick that has passed since the last update, if the game says so.
	fraction          float64
	drawing, blending bool
}

// SetFraction says what share of a tick has passed since the last update.
func (in *Interpolator) SetFraction(share float64) { in.fraction, in.blending = share, true }

// ViewTick is the moment of the world that the player is looking at: the newest frame, unless the game interpolates.
func (in *Interpolator) ViewTick() float64 {
	if !in.drawing {
		return float64(in.mirror.Tick())
	}
	return min(in.view+in.fraction, float64(in.mirror.Tick()))
}

// restart is for a server whose ticks may have nothing to do with the last one's.
func (in *Interpolator) restart() {
	in.Tracks, in.lateness, in.view, in.lastFrame = tracks.Tracks{Ticks: in.Ticks}, peak{}, 0, 0
}

// advance aims at the tick that had come even in the worst recent update, less one for the fraction to run through.
func (in *Interpolator) advance(update uint64) {
	newest := in.mirror.Tick()
	if newest == 0 {
		return
	}
	in.lateness.add(int64(update-newest), update)
	wanted := max(float64(int64(update)-in.lateness.value()-1), float64(newest)-maxDelay)
	if off := wanted - (in.view + 1); off > calmDrop || in.view == 0 {
		in.view = wanted
	} else {
		in.view += 1 + min(max(off, -slew), slew)
	}
	in.view = min(in.view, float64(newest))
}

// follow records the frame that the mirror has just written.
func (in *Interpolator) follow() {
	before, tick := in.lastFrame, in.mirror.Tick()
	in.lastFrame = tick
	if in.Ticks == 0 {
		return
	}
	for id := range in.mirror.Placed() {
		in.begin(id)
	}
	took := uint32(min(tick-before, maxDelay))
	for id := range in.mirror.Touched(in.schema.Position) {
		switch to, placed := in.serverPlace(id); {
		case !placed:
			in.begin(id)
		case in.mirror.TeleportedAt(id) > before || in.isJump(in.Trails[id].Latest, to, tick-before):
			in.Move(id, to, tick, 0)
		default:
			in.Move(id, to, tick, took)
		}
	}
}

func (in *Interpolator) isJump(from, to spatial.Point, ticks uint64) bool {
	rise, farthest := to.Height-from.Height, in.TeleportSpeed*float64(ticks)
	return !(from.GroundDistanceSquared(to)+rise*rise <= farthest*farthest)
}

func (in *Interpolator) begin(id mirror.LocalID) {
	at, placed := in.serverPlace(id)
	if !placed {
		at.X = math.NaN() // so that its first place counts as a teleport
	}
	in.Start(id, at)
}

func (in *Interpolator) serverPlace(id mirror.LocalID) (at spatial.Point, placed bool) {
	words, fields := in.mirror.Words(id, in.schema.Position), in.schema.Position.Plan.Fields
	if words == nil {
		return at, false
	}
	at.X, at.Y = fields[0].Number(words[0]), fields[1].Number(words[1])
	if in.schema.Axes > 2 {
		at.Height = fields[2].Number(words[2])
	}
	return at, true
}

// SeenAt returns where the server had one of its entities at a tick, as far as this client knows.
func (in *Interpolator) SeenAt(e ecs.Entity, tick float64) (spatial.Point, bool) {
	in.remember(frame.GraceTicks) // a resimulation asks about an old view
	return in.place(e, tick)
}

func (in *Interpolator) remember(ticks uint64) {
	for id := 0; in.Ticks == 0 && id < in.mirror.Len(); id++ {
		in.begin(mirror.LocalID(id))
	}
	in.Ticks = max(in.Ticks, ticks)
}

func (in *Interpolator) place(e ecs.Entity, tick float64) (spatial.Point, bool) {
	id := in.mirror.Local(e)
	if id == 0 {
		return spatial.Point{}, false
	}
	if at := in.At(id, tick); at.Finite() {
		return at, true
	}
	return in.serverPlace(id)
}
