package workload

import (
	"errors"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/replication"
	"github.com/sightline/sightline/transport"
)

// script is what an idle client says, recorded from a real one.
type script struct {
	hello [][]byte
	reply []byte
}

func recordScript(schema *sightline.Schema) (s script, err error) {
	server, err := sightline.NewServer(sightline.NewWorld(), schema)
	if err != nil {
		return s, err
	}
	serverEnd, clientEnd := transport.Pipe()
	said := &recorder{Conn: clientEnd}
	client, err := sightline.NewClient(sightline.NewWorld(), schema, said)
	if err != nil {
		return s, err
	}
	s.hello = slices.Clone(said.packets)
	if err := errors.Join(server.Connect(server.AddPlayer(), serverEnd), server.Tick(), client.Update()); err != nil {
		return s, err
	}
	_, s.reply, err = wire.ParsePacket(said.packets[len(said.packets)-1], 0)
	return s, err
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
	assembler replication.Assembler
}

// replier is what all ackers share.
type replier struct {
	script
	writer wire.Writer
	reader wire.Reader
	packet []byte
}

func (r *replier) answer(a *acker) error {
	before := a.assembler.Newest()
	for {
		packet, err := a.conn.Receive()
		if err != nil {
			return err
		} else if packet == nil {
			break
		}
		header, _, err := wire.ParsePacket(packet, a.assembler.Newest())
		if err == nil {
			_, _, err = a.assembler.Add(header, nil)
		}
		if err != nil {
			return err
		}
	}
	switch a.assembler.Newest() {
	case 0:
		return r.greet(a)
	case before:
		return nil
	}
	return a.conn.Send(r.ack(a.assembler.Ack()))
}

func (r *replier) greet(a *acker) (err error) {
	for _, packet := range r.hello {
		err = errors.Join(err, a.conn.Send(packet))
	}
	return err
}

// ack is the recorded reply, with another ack at its head.
func (r *replier) ack(ack replication.Ack) []byte {
	r.writer.Rewind(0)
	ack.Write(&r.writer)
	r.reader.Reset(r.reply)
	replication.ReadAck(&r.reader, 0)
	for r.reader.Left() > 0 {
		r.writer.Flag(r.reader.Flag())
	}
	r.packet = wire.Header{Kind: wire.Reply, Tick: ack.Tick(), Long: true, Parts: 1}.AppendPacket(r.packet[:0], r.writer.Bytes())
	return r.packet
}
