package predict

import (
	"errors"

	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/schema"
)

// adapting writes inputs for a server of another build. The batches that the client simulates from stay its own.
type adapting struct {
	// Adapter is nil for a server of this build.
	Adapter *compat.Adapter

	adapted                    []input.Batch
	adaptedValue, adaptedEntry []byte
}

func (p *Predictor) appendAdapted(data []byte, kind *schema.Message, id frame.NetID, value []byte) (_ []byte, err error) {
	if kind.Index >= len(p.Adapter.Inputs) {
		return data, errors.New("a recording takes no inputs")
	}
	theirs := p.Adapter.Inputs[kind.Index]
	p.adaptedValue, err = theirs.Values.Append(p.adaptedValue[:0], value, input.MaxInputSize)
	return input.NewEntry(p.Adapter.Theirs, theirs.To, id, p.adaptedValue).Append(data), err
}

// entrySize is that of the input in hand, in whichever build's form it is larger.
func (p *Predictor) entrySize(kind *schema.Message, id frame.NetID) (size int, err error) {
	if p.Adapter == nil {
		return len(p.entry), nil
	}
	p.adaptedEntry, err = p.appendAdapted(p.adaptedEntry[:0], kind, id, p.bytes)
	return max(len(p.entry), len(p.adaptedEntry)), err
}

// adaptDue replaces the batches that are due with copies for the server.
func (p *Predictor) adaptDue() {
	for i, own := range p.due {
		copied, lastAt := dense.Reach(&p.adapted, uint32(i)), 0
		data := copied.Data[:0]
		// Each input was converted once before it was kept, so nothing can fail.
		_ = own.Each(p.schema, func(_ int, kind *schema.Message, id frame.NetID, value []byte) (err error) {
			lastAt = len(data)
			data, err = p.appendAdapted(data, kind, id, value)
			return err
		})
		*copied = own
		copied.Data = input.CloseEntries(data, lastAt)
	}
	p.due = p.adapted[:len(p.due)]
}
