package guest

import (
	"errors"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/transport"
)

// Recording is a connection that plays a replay. Its frames come whole, and nothing answers the client.
type Recording interface {
	// Description is that of the schema by which its frames are written.
	Description() []byte
	// Sought reports that its next frame starts from nothing.
	Sought() bool
	// NextFrames gives one update's. still says that the picture must not wait for later ones.
	NextFrames(apply func(tick uint64, frame []byte) error) (still bool, err error)
}

// Replaying reports whether the connection is a Recording.
func (g *Guest) Replaying() bool { return g.recording != nil }

func (g *Guest) attachRecording(recording Recording) error {
	adapter, err := compat.New(g.Schema, recording.Description(), compat.Recording)
	if err != nil {
		return &transport.Closed{Code: transport.SchemaMismatch, Reason: err.Error()}
	}
	g.Adapt(adapter)
	g.recording, g.Predictor.Passive = recording, true
	return nil
}

// playRecording is the part of exchange that takes frames.
func (g *Guest) playRecording() (lost, err error) {
	g.Commands.Restart()
	g.welcomed = g.welcomed && !g.recording.Sought()
	still, err := g.recording.NextFrames(func(tick uint64, frame []byte) error {
		g.Frames++
		return g.applyFrame(tick, frame)
	})
	if err != nil && !errors.Is(err, ecs.ErrQueryOpen) {
		return &transport.Closed{Code: transport.BadPacket, Reason: "the replay is damaged: " + err.Error()}, nil
	}
	if still {
		g.presenter.releaseAll()
	}
	return nil, err
}
