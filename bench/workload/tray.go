package workload

import (
	"slices"
	"sync/atomic"

	"github.com/sightline/sightline/transport"
)

// paper is the memory that all of a tick's packets are copied to, one after another.
type paper struct {
	bytes []byte
	used  atomic.Int64
}

// turn frees all packets, and leaves room for twice as many as the last tick had.
func (p *paper) turn() {
	if used := int(p.used.Swap(0)); 2*used > len(p.bytes) || 16*used < len(p.bytes) {
		p.bytes = make([]byte, 3*used)
	}
}

func (p *paper) copy(packet []byte) []byte {
	if end := int(p.used.Add(int64(len(packet)))); end <= len(p.bytes) {
		return append(p.bytes[end-len(packet):][:0], packet...)
	}
	return slices.Clone(packet)
}

// tray is the server's end of a link. During a tick it only copies packets, as the peers do, and between ticks it
// trades them with the link, so that simulating a network is not counted as the server's time.
type tray struct {
	paper   *paper
	link    transport.Conn
	read    int
	packets [][]byte // those that came, and then those to go
	came    int
}

func (t *tray) fill() {
	t.packets, t.read = t.packets[:0], 0
	for packet, _ := t.link.Receive(); packet != nil; packet, _ = t.link.Receive() { // an acker never closes its end
		t.packets = append(t.packets, t.paper.copy(packet))
	}
	t.came = len(t.packets)
}

func (t *tray) empty() error {
	for _, packet := range t.packets[t.came:] {
		if err := t.link.Send(packet); err != nil {
			return err
		}
	}
	return nil
}

func (t *tray) Send(packet []byte) error {
	t.packets = append(t.packets, t.paper.copy(packet))
	return nil
}

func (t *tray) Receive() ([]byte, error) {
	if t.read == t.came {
		return nil, nil
	}
	t.read++
	return t.packets[t.read-1], nil
}

func (t *tray) Close(why transport.Closed) { t.link.Close(why) }
