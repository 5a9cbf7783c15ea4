package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
)

// A value is one stored value of one receiver. Each version is sent as a patch from the one sent before it. A patch that
// has not begun gives way to a newer one, and one that has is finished first.
type value struct {
	id     netID
	bit    int
	source *codec.Encoded
	// newest is what the client should have, and acked what it surely has.
	newest, acked version
	// transfers are the patches since acked, oldest first. Only the last can have chunks left to send.
	transfers []transfer
	// begun counts the transfers that ever began, which is what pushes old versions out of the client's memory.
	begun uint64
	// turn orders values by when they were last served.
	turn                     uint64
	busy, dropped, withSpawn bool
}

type version struct {
	tick  uint64 // when this receiver first had it, which is also its name
	bytes []byte
	// serial is value.begun once its transfer had begun.
	serial uint64
}

type transfer struct {
	to    version
	base  uint64 // 0 if the patch is the value itself
	patch []byte
	// Of its chunks, so many are sent and acked. sentIn has the frame of each between the two.
	sent, acked int
	sentIn      []uint64
}

func (t *transfer) chunks() int { return max(1, (len(t.patch)+frame.ChunkSize-1)/frame.ChunkSize) }

func (v *value) last() *transfer {
	if len(v.transfers) == 0 {
		return nil
	}
	return &v.transfers[len(v.transfers)-1]
}

func (v *value) refresh(snap *snapshot.Snapshot, patches *patches) {
	if last := v.last(); last != nil && last.sent == 0 && last.to.tick != v.newest.tick {
		v.transfers = v.transfers[:len(v.transfers)-1]
	}
	from := v.acked
	if last := v.last(); last != nil {
		if last.sent < last.chunks() {
			return
		}
		from = last.to
	}
	if from.tick == v.newest.tick {
		return
	}
	next := transfer{to: v.newest, patch: v.newest.bytes}
	if v.begun-from.serial < frame.MaxVersions {
		if patch, shorter := patches.between(snap.Tick, snap.PersonalColumn(v.bit).Column, from.bytes, v.newest.bytes); shorter {
			next.base, next.patch = from.tick, patch
		}
	}
	if len(v.transfers) == frame.MaxVersions {
		v.transfers = slices.Delete(v.transfers, 0, 1)
	}
	v.transfers = append(v.transfers, next)
}

func (v *value) backlog() (bytes int) {
	last := v.last()
	if last == nil {
		return 0
	}
	if last.sent < last.chunks() {
		bytes = len(last.patch) - last.sent*frame.ChunkSize + (last.chunks()-last.sent)*frame.ChunkOverhead
	}
	if last.to.tick != v.newest.tick {
		bytes += frame.ChunkOverhead
	}
	return bytes
}

func (v *value) nextChunk() (chunk frame.Chunk, waits bool) {
	t := v.last()
	if t == nil || t.sent == t.chunks() {
		return chunk, false
	}
	return frame.Chunk{
		Version: t.to.tick, Base: t.base, Oldest: v.acked.tick, Index: t.sent, Count: t.chunks(),
		Bytes: t.patch[t.sent*frame.ChunkSize : min(len(t.patch), (t.sent+1)*frame.ChunkSize)],
	}, true
}

func (v *value) markSent(at slot, tick uint64, tally *Tally) {
	chunk, _ := v.nextChunk()
	tally.addChunk(v.bit, at, len(chunk.Bytes))
	t := v.last()
	if t.sent == 0 {
		v.begun++
		t.to.serial = v.begun
	}
	t.sent, t.sentIn, v.withSpawn = t.sent+1, append(t.sentIn, tick), false
}

func (v *value) settle(acked uint64) {
	for len(v.transfers) > 0 {
		t := &v.transfers[0]
		for len(t.sentIn) > 0 && t.sentIn[0] <= acked {
			t.acked, t.sentIn = t.acked+1, t.sentIn[1:]
		}
		if t.acked < t.chunks() {
			return
		}
		v.acked = t.to
		v.transfers = slices.Delete(v.transfers, 0, 1)
	}
}

// restart goes on with a long patch from its first chunk that is not acked, and drops all others.
func (v *value) restart() {
	kept := 0
	if len(v.transfers) > 0 && v.transfers[0].acked > 0 {
		t := &v.transfers[0]
		t.sent, t.sentIn, kept = t.acked, nil, 1
	}
	v.transfers = slices.Delete(v.transfers, kept, len(v.transfers))
}
