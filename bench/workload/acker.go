package workload

import (
	"errors"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// recordHello returns what a real client says first.
func recordHello(schema *sightline.Schema) ([][]byte, error) {
	_, clientEnd := transport.Pipe()
	said := &recorder{Conn: clientEnd}
	_, err := sightline.NewClient(sightline.NewWorld(), schema, said)
	return said.packets, err
}

type recorder struct {
	transport.Conn
	packets [][]byte
}

func (r *recorder) Send(packet []byte) error {
	r.packets = append(r.packets, slices.Clone(packet))
	return r.Conn.Send(packet)
}

// acker is a client that acks each frame whose packets have all come, and does not decode it. Ten thousand fit in one process.
type acker struct {
	conn      transport.Conn
	assembler stream.Assembler
}

// replier is what all ackers share.
type replier struct {
	hello  [][]byte
	writer wire.Writer
	packet []byte
}

func (r *replier) answer(a *acker) error {
	heard := false
	for {
		packet, err := a.conn.Receive()
		if packet == nil {
			switch {
			case err != nil:
				return err
			case heard:
				return a.conn.Send(r.ack(&a.assembler))
			case a.assembler.Newest() == 0:
				return r.greet(a)
			}
			return nil
		}
		heard, err = true, a.assembler.Add(packet)
		for tick := uint64(1); tick != 0 && err == nil; {
			tick, _, err = a.assembler.Next()
		}
		if err != nil {
			return err
		}
	}
}

func (r *replier) greet(a *acker) (err error) {
	for _, packet := range r.hello {
		err = errors.Join(err, a.conn.Send(packet))
	}
	return err
}

// ack is the reply of an idle client.
func (r *replier) ack(from *stream.Assembler) []byte {
	ack := from.Ack()
	r.writer.Rewind(0)
	ack.Write(&r.writer)
	if ack.Tick != 0 {
		r.writer.Put(0, 3) // no events received, no inputs and no commands
	}
	r.packet = wire.Header{Kind: wire.Reply, Tick: ack.Tick, Long: from.WantsLongTicks(), Parts: 1}.AppendPacket(r.packet[:0], r.writer.Bytes())
	return r.packet
}
