package predict

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/wire"
)

// FuzzReport gives a client's clock any reports. It must stay within what the client can predict.
func FuzzReport(f *testing.F) {
	var w wire.Writer
	for stamp := range uint16(8) {
		input.Report{Echoes: true, Echo: stamp + 1}.Write(&w)
		w.Bits(1, 8)
	}
	f.Add(w.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		var r wire.Reader
		var c clock
		r.Reset(data)
		for frame := uint64(1); r.Left() > 0; frame += r.Bits(8) {
			c.updates++
			c.readReport(&r, frame)
			c.roundTrip.noteFrame(c.updates, frame)
			steps, _ := c.steps(frame)
			c.tick += uint64(steps)
			if steps > 0 {
				require.Greater(t, c.tick, frame)
			}
			require.Less(t, c.tick, frame+farthestHorizon)
			require.LessOrEqual(t, c.margin(), int64(maxLossMargin))
		}
	})
}
