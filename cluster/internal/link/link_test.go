package link_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/cluster/internal/link"
)

// An end's state is a count. It sends the whole count in a full packet, and else a byte for each step.
type end struct {
	*link.Link
	count, told, mirrored int
	posted, read          []string
}

func (e *end) sendTo(t *testing.T, other *end, lose func() bool) {
	if e.Full() {
		e.told = 0
	}
	e.Send(nil, 0, make([]byte, e.count-e.told), link.MaxHeader+20, func(fragment []byte) {
		require.LessOrEqual(t, len(fragment), link.MaxHeader+20)
		if lose() {
			return
		}
		packet, err := other.Receive(bytes.Clone(fragment))
		if require.NoError(t, err); packet == nil {
			return
		} else if packet.Full {
			other.mirrored = 0
		}
		other.mirrored += len(packet.State)
		require.Equal(t, e.count, other.mirrored, "a packet came without all before it")
		for _, letter := range packet.Letters {
			other.read = append(other.read, string(letter))
		}
	})
	e.told = e.count
}

func TestLettersArriveOnceAndStateIsRepaired(t *testing.T) {
	for seed := range uint64(50) {
		random, ends := rand.New(rand.NewPCG(seed, 0)), [2]*end{{Link: link.New()}, {Link: link.New()}}
		for step := range 200 {
			from, lossy := step%2, step < 190
			if e := ends[from]; lossy && random.IntN(2) == 0 {
				e.count, e.posted = e.count+random.IntN(4), append(e.posted, fmt.Sprint("letter ", step))
				e.Post([]byte(e.posted[len(e.posted)-1]))
			}
			ends[from].sendTo(t, ends[1-from], func() bool { return lossy && random.IntN(8) == 0 })
		}
		for from, e := range ends {
			require.Equal(t, e.posted, ends[1-from].read)
			require.Equal(t, e.count, ends[1-from].mirrored)
			require.Empty(t, e.Unacked())
		}
	}
}

func TestAnEndThatStartsAgainIsSentFullState(t *testing.T) {
	a, b, never := &end{Link: link.New(), count: 3}, &end{Link: link.New()}, func() bool { return false }
	a.sendTo(t, b, never)
	b = &end{Link: link.New()}
	for range 2 {
		a.sendTo(t, b, never)
		b.Answer(nil, func(fragment []byte) { _, _ = a.Receive(fragment) })
	}
	require.Equal(t, 3, b.mirrored)
}

func FuzzReceive(f *testing.F) {
	sender := link.New()
	sender.Post([]byte("a letter"))
	sender.Send(nil, 7, []byte("state"), 1000, func(fragment []byte) { f.Add(bytes.Clone(fragment), bytes.Clone(fragment)) })
	f.Fuzz(func(_ *testing.T, first, second []byte) {
		l := link.New()
		l.Post(first)
		for _, fragment := range [][]byte{first, second} {
			_, _ = l.Receive(fragment)
			l.Send(nil, 1, nil, 1000, func([]byte) {})
		}
	})
}
