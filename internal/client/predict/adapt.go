package predict

import (
	"errors"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/schema"
)

// adapting writes inputs for a server of another build. The batches that the client simulates from stay its own.
type adapting struct {
	adapted                    []input.Batch
	adaptedValue, adaptedEntry []byte
}

func (s *sender) appendAdapted(data []byte, kind *schema.Message, id frame.NetID, value []byte) (_ []byte, err error) {
	adapter := s.mirror.Parser.Adapter
	if kind.Index >= len(adapter.Inputs) {
		return data, errors.New("a recording takes no inputs")
	}
	theirs := adapter.Inputs[kind.Index]
	s.adaptedValue, err = theirs.Values.Append(s.adaptedValue[:0], value, input.MaxInputSize)
	return input.AppendEntry(data, adapter.Theirs, theirs.To, id, s.adaptedValue), err
}

// entrySize is that of the input in hand, in whichever build's form it is larger.
func (s *sender) entrySize(kind *schema.Message, id frame.NetID) (size int, err error) {
	if s.mirror.Parser.Adapter == nil {
		return len(s.entry), nil
	}
	s.adaptedEntry, err = s.appendAdapted(s.adaptedEntry[:0], kind, id, s.bytes)
	return max(len(s.entry), len(s.adaptedEntry)), err
}

// adaptDue replaces the batches that are due with copies for the server.
func (s *sender) adaptDue() {
	for i, own := range s.due {
		copied, lastAt := dense.Reach(&s.adapted, uint32(i)), 0
		data := copied.Data[:0]
		// Each input was converted once before it was kept, so nothing can fail.
		_ = own.Each(s.schema, func(_ int, kind *schema.Message, id frame.NetID, value []byte) (err error) {
			lastAt = len(data)
			data, err = s.appendAdapted(data, kind, id, value)
			return err
		})
		*copied = own
		copied.Data = input.CloseEntries(data, lastAt)
	}
	s.due = s.adapted[:len(s.due)]
}
