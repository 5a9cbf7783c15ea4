package predict

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/client/mirror"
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
		p := Predictor{mirror: &mirror.Mirror{}}
		r.Reset(data)
		for frame := uint64(1); r.Left() > 0; frame += r.Bits(8) {
			p.BeginUpdate()
			p.ReadReport(&r, frame)
			steps, _ := p.clock.steps(frame)
			if p.clock.tick += uint64(steps); steps > 0 {
				require.Greater(t, p.clock.tick, frame)
			}
			require.Less(t, p.clock.tick, frame+farthestHorizon)
			require.LessOrEqual(t, p.clock.margin(), int64(maxLossMargin))
		}
	})
}
