package predict

import (
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/replication"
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
	// Fraction is the share of a tick that has passed since the last update.
	Fraction float64

	scene  *ecs.Scene
	schema *schema.Schema
	mirror *replication.Mirror
	tracks
	lateness  peak
	view      float64
	lastFrame uint64
}

// ViewTick is the moment of the world that is being drawn.
func (in *Interpolator) ViewTick() float64 {
	return min(in.view+in.Fraction, float64(in.mirror.Tick()))
}

// advance aims at the tick that had come even in the worst recent update, less one for Fraction to run through.
func (in *Interpolator) advance(update uint64) {
	newest := in.mirror.Tick()
	if newest == 0 {
		return
	}
	in.lateness.add(int64(update-newest), update)
	wanted := max(float64(int64(update)-in.lateness.value()-1), float64(newest)-maxDelay)
	if off := wanted - (in.view + 1); math.Abs(off) > maxDelay || in.view == 0 {
		in.view = wanted
	} else {
		in.view += 1 + min(max(off, -slew), slew)
	}
	in.view = min(in.view, float64(newest))
}

// Follow records the frame that the mirror has just written.
func (in *Interpolator) Follow() {
	before, tick := in.lastFrame, in.mirror.Tick()
	if in.lastFrame = tick; in.length == 0 {
		return
	}
	for id := range in.mirror.Placed() {
		in.begin(id)
	}
	for id := range in.mirror.Touched(in.schema.Position) {
		to, placed := in.serverPlace(id)
		if !placed {
			in.begin(id)
			continue
		}
		from, farthest := in.latest[id], in.TeleportSpeed*float64(tick-before)
		rise := to.Height - from.Height
		in.move(id, before, tick, to, in.mirror.TeleportedAt(id) > before ||
			!(from.GroundDistanceSquared(to)+rise*rise <= farthest*farthest))
	}
}

func (in *Interpolator) begin(id replication.NetID) {
	at, placed := in.serverPlace(id)
	if !placed {
		at.X = math.NaN() // so that its first place counts as a teleport
	}
	in.start(id, at)
}

func (in *Interpolator) serverPlace(id replication.NetID) (spatial.Point, bool) {
	words := in.mirror.Words(id, in.schema.Position)
	if words == nil {
		return spatial.Point{}, false
	}
	var axes [3]float64
	for i := range in.schema.Axes {
		axes[i] = in.schema.Position.Plan.Fields[i].Number(words[i])
	}
	return spatial.Point{X: axes[0], Y: axes[1], Height: axes[2]}, true
}

// Place returns where to draw an entity. One that the client predicts, or made itself, is where the world has it.
func (in *Interpolator) Place(e ecs.Entity) (spatial.Point, bool) {
	if !in.scene.Alive(e) {
		return spatial.Point{}, false
	}
	if in.length == 0 {
		in.length = 2*maxDelay + 2
		for id := range in.mirror.Len() {
			in.begin(replication.NetID(id))
		}
	}
	value, id := in.scene.World.GetUnchecked(e, in.mirror.Component(in.schema.Position)), in.mirror.IDOf(e)
	if value == nil {
		return spatial.Point{}, false
	}
	if id != 0 && !in.scene.World.HasUnchecked(e, in.scene.IDs.Predicted) {
		if at := in.at(id, in.ViewTick()); at.Finite() {
			return at, true
		}
	}
	x, y, height := in.schema.Place(value)
	return spatial.Point{X: x, Y: y, Height: height}, true
}
