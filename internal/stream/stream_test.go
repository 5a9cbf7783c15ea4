package stream

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

type outcome struct{ applied, fresh, restarts, frameBytes, sentBytes int }

// play sends frames of random bytes, and checks that each one that is returned follows from what the client has.
func play(t *testing.T, seed uint64, faults transport.Faults, ticks, frameSize int) (o outcome) {
	link, random := transport.NewLink(seed, faults), rand.NewChaCha8([32]byte{byte(seed)})
	server, client := link.ServerEnd(), link.ClientEnd()
	var sender Sender
	var assembler Assembler
	var scratch Scratch
	frames, restarts := map[uint64][]byte{}, map[uint64]bool{}
	for tick := uint64(1); tick <= uint64(ticks); tick++ {
		for reply, _ := server.Receive(); reply != nil; reply, _ = server.Receive() {
			var r wire.Reader
			r.Reset(reply)
			require.NoError(t, sender.Acknowledge(ReadAck(&r, 1)))
		}
		frames[tick] = make([]byte, min(frameSize+int(random.Uint64()%uint64(frameSize/4+1)), sender.Room(tick, MaxBytes)))
		_, _ = random.Read(frames[tick])
		if restarts[tick] = sender.Restarting(); restarts[tick] {
			o.restarts++
		}
		sent, err := sender.Send(server, tick, frames[tick], MaxBytes, &scratch)
		require.NoError(t, err)
		require.LessOrEqual(t, sent, MaxBytes)
		o.frameBytes, o.sentBytes = o.frameBytes+len(frames[tick]), o.sentBytes+sent

		before := assembler.Newest()
		for packet, _ := client.Receive(); packet != nil; packet, _ = client.Receive() {
			require.NoError(t, assembler.Add(packet))
			for last := assembler.Newest(); ; last = assembler.Newest() {
				got, frame, err := assembler.Next()
				require.NoError(t, err)
				if got == 0 {
					break
				}
				require.True(t, bytes.Equal(frames[got], frame) && (got == last+1 || got > last && restarts[got]), "frame %d after %d", got, last)
				o.applied++
			}
		}
		if assembler.Newest() > before {
			o.fresh++
		}
		var w wire.Writer
		assembler.Ack().Write(&w)
		require.NoError(t, client.Send(w.Bytes()))
		link.Advance()
	}
	return o
}

func TestACleanLinkCostsOnlyHeaders(t *testing.T) {
	for _, faults := range []transport.Faults{{Delay: 5}, {Delay: 2, Jitter: 3}, {Repeat: 0.3}} {
		o := play(t, 1, faults, 1500, 200)
		assert.GreaterOrEqual(t, o.applied, 1480, "%+v", faults)
		assert.Less(t, float64(o.sentBytes), 1.2*float64(o.frameBytes), "%+v", faults)
	}
}

func TestParityRepairsMostLosses(t *testing.T) {
	for _, c := range []struct {
		loss         float64
		frameSize    int
		fresh, bytes float64
	}{{0.05, 120, 0.95, 2.3}, {0.05, 2500, 0.95, 1.8}, {0.05, 15000, 0.95, 1.4}, {0.3, 120, 0.8, 5}, {0.3, 9000, 0.8, 2.6}} {
		const ticks = 600
		o := play(t, 2, transport.Faults{Loss: c.loss, Delay: 3}, ticks, c.frameSize)
		assert.Greater(t, float64(o.fresh), c.fresh*ticks, "%+v: %+v", c, o)
		assert.Less(t, float64(o.sentBytes), c.bytes*float64(o.frameBytes), "%+v: %+v", c, o)
	}
}

func TestAnyLinkKeepsFramesInOrder(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		faults := transport.Faults{Loss: random.Float64() * 0.6, Repeat: 0.1, Reorder: random.Float64() / 2, Delay: random.IntN(6), Jitter: random.IntN(6)}
		assert.Greater(t, play(t, seed, faults, 250, 1<<random.IntN(13)).applied, 120, "%+v", faults)
	}
}

type tape [][]byte

func (t *tape) Send(packet []byte) error {
	*t = append(*t, bytes.Clone(packet))
	return nil
}

func TestParityTellsNothingOlderThanFourTicks(t *testing.T) {
	record := func(secret byte) (later tape) {
		sender := Sender{loss: lossMeter{lost: 60, parts: 100, waryFor: 100}}
		sender.loss.renew()
		for tick := uint64(1); tick < 20; tick++ {
			frame := []byte{1, 2, 3}
			if tick <= 10 {
				frame = bytes.Repeat([]byte{secret}, int(secret))
			}
			_, err := sender.Send(&later, tick, frame, MaxBytes, &Scratch{})
			require.NoError(t, err)
			if tick == 10+4 {
				later = nil
			}
		}
		return later
	}
	assert.Equal(t, record(7), record(90))
}

// FuzzAssembler cuts its input into packets, each after its length.
func FuzzAssembler(f *testing.F) {
	var sent tape
	sender := Sender{loss: lossMeter{lost: 20, parts: 100}}
	sender.loss.renew()
	var seed []byte
	for tick := range uint64(6) {
		_, _ = sender.Send(&sent, tick+1, []byte("a frame"), MaxBytes, &Scratch{})
	}
	for _, packet := range sent[1:] {
		seed = append(append(seed, byte(len(packet))), packet...)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var a Assembler
		for len(data) > 0 && int(data[0]) < len(data) && a.Add(data[1:1+int(data[0])]) == nil {
			data = data[1+int(data[0]):]
			for last := a.Newest(); ; last = a.Newest() {
				tick, _, err := a.Next()
				if tick == 0 || err != nil {
					break
				}
				require.Greater(t, tick, last)
			}
			require.LessOrEqual(t, a.Ack().GivenUp, a.Ack().Newest)
			require.LessOrEqual(t, len(a.held), heldParts)
		}
	})
}
