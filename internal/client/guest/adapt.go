package guest

import (
	"fmt"

	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/transport"
)

// Adapt has the client read and write as another build does, or with nil, as its own. It forgets the world.
func (g *Guest) Adapt(adapter *compat.Adapter) {
	g.forgetWorld()
	g.Mirror.Parser.Adapt(adapter)
	lost := g.Commands.Adapt(adapter)
	if lost > 0 {
		g.Welcome.Stream = 0
		g.Scene.Faults.Report(fmt.Errorf("the server is of another build, and the last %d commands may not have been handled", lost))
	}
}

func digestOf(adapter *compat.Adapter) uint64 {
	if adapter == nil {
		return 0
	}
	return adapter.Digest
}

// takeDescription starts the handshake again, or returns why the client cannot follow this server.
func (g *Guest) takeDescription(described []byte) (lost error) {
	adapter, err := compat.New(g.Schema, described, compat.Server)
	if err != nil {
		return &transport.Closed{Code: transport.SchemaMismatch, Reason: err.Error()}
	}
	g.Adapt(adapter)
	if err := g.nextLeg(g.leg + 1); err != nil {
		return &transport.Closed{Code: transport.OverLimit, Reason: err.Error()}
	}
	return nil
}
