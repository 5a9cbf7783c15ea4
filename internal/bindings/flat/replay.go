package flat

import (
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/codec"
)

// Playback is a replay that can be paused and sought.
type Playback interface {
	stepper
	Seek(tick uint64) error
	SetSpeed(speed float64) error
	// Follow takes 0 for the whole world.
	Follow(player sightline.PlayerID) error
	Status() ReplayStatus
}

// ReplayStatus is the reply to OpReplayStatus.
type ReplayStatus struct {
	First, Last, Tick uint64
	Players           []uint32
}

// OpenReplay is nil unless the game imports package bindings/replays, which links the server's replication.
var OpenReplay func(data []byte, schema *sightline.Schema, options []sightline.ClientOption) (*sightline.Client, Playback, error)

// replayMagic tells a recording from a film, which every client plays.
const replayMagic = "Sightline replay\n"

// stepper is what OpUpdate and OpAdvance call.
type stepper interface {
	Update() error
	Advance(elapsed time.Duration) error
}

func (c *client) stepper() stepper {
	if c.playback != nil {
		return c.playback
	}
	return c.Client
}

func (c *client) doToReplay(r Request, reply []byte) ([]byte, error) {
	if c.playback == nil {
		return nil, wrongArgument("this client does not play a recording")
	}
	if r.Op == OpReplayStatus {
		return codec.Marshal(reply, new(c.playback.Status()), nil), nil
	}
	number, err := codec.Unmarshal[float64](r.Data, nil)
	switch {
	case err != nil:
	case r.Op == OpSetSpeed:
		err = c.playback.SetSpeed(number)
	case r.Op == OpSeek && number >= 0:
		err = c.playback.Seek(uint64(min(number, 1<<62)))
	case r.Op == OpSetView && float64(sightline.PlayerID(number)) == number:
		err = c.playback.Follow(sightline.PlayerID(number))
	default:
		return nil, wrongArgument("no tick or player is %v", number)
	}
	if err != nil {
		return nil, wrongArgument("%v", err)
	}
	return reply, nil
}
