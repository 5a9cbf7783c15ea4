package mirror

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// The parser needs no world.
func TestTheParserRefusesLinksThatNoServerWrites(t *testing.T) {
	type place struct{ X, Y float32 }
	draft := schema.Draft{Transform: schema.Transform{Type: reflect.TypeFor[place](), Axes: []string{"X", "Y"}}}
	compiled, err := draft.Compile(reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Prefab]())
	require.NoError(t, err)
	// parse spawns ids from 1 on, each under a parent or 0.
	parse := func(parents ...frame.NetID) (*State, error) {
		var w wire.Writer
		const width = frame.IDWidth(4)
		width.Write(&w)
		for i, parent := range parents {
			width.WriteNotice(&w, frame.NetID(i+1), frame.Spawn)
			w.Flag(false) // it has all its pieces
			width.WriteLink(&w, frame.Link{Above: parent})
			w.Bits(0, 3) // no jump, no position and no owner
		}
		w.Bits(0, 4) // no more notices, and no updates
		var r wire.Reader
		r.Reset(w.Bytes())
		parser := Parser{state: new(newState(compiled))}
		parser.Adapt(nil)
		parser.Parse(&r, 1)
		return parser.state, r.Finish()
	}

	state, err := parse(3, 0, 2)
	require.NoError(t, err)
	require.Equal(t, []LocalID{2, 3, 1}, state.tree.AppendSubtree(nil, 2))
	_, err = parse(3, 1, 2)
	require.ErrorIs(t, err, errCycle)
	_, err = parse(1)
	require.ErrorIs(t, err, errCycle)
	_, err = parse(0, 9)
	require.ErrorContains(t, err, "entity 9 was never spawned")
}
