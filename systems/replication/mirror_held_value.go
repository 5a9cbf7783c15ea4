package replication

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// heldValue is a client's versions of one stored value.
type heldValue struct {
	versions []version // oldest first; the last is the game's
	waiting  []waitingPatch
	// arriving is the patch whose chunks are still coming.
	arriving uint64
	chunks   map[int][]byte
	// resolved is what the references in the game's copy stand for.
	resolved []resolvedRef
}

type resolvedRef struct {
	target NetID
	entity ecs.Entity
}

func (h *heldValue) newest() version {
	if len(h.versions) == 0 {
		return version{}
	}
	return h.versions[len(h.versions)-1]
}

// parseChunk reads what Receiver.writeChunk wrote.
func (m *Mirror) parseChunk(r *wire.Reader, id LocalID, c *mirrorColumn) {
	tick, base, count, index := m.tick-r.Uint(), uint64(0), 1, 0
	if r.Flag() {
		base = tick - r.Uint()
	}
	if r.Flag() {
		count = r.Below(schema.MaxValueSize/chunkSize+2, "a value's count of chunks")
		index = r.Below(count, "a chunk's index")
	}
	patch := r.AppendBlob(nil)
	if c.Codec == nil || len(patch) > chunkSize {
		r.Fail(fmt.Errorf("a chunk of %d bytes does not fit %s", len(patch), c.Name))
	}
	if !r.OK() {
		return
	}
	kept := c.values.Put(id)
	if *kept == nil {
		*kept = &heldValue{}
	}
	if held := *kept; tick > held.newest().tick {
		if patch, whole := held.gather(tick, count, index, patch); whole {
			if err := m.patch(id, c, waitingPatch{tick, base, patch}); err != nil {
				r.Fail(fmt.Errorf("the %s of entity %d: %w", c.Name, m.remotes[id].net, err))
			}
			m.note(id, c, false)
		}
	}
}

func (h *heldValue) gather(tick uint64, count, index int, chunk []byte) (patch []byte, whole bool) {
	if count == 1 {
		return chunk, true
	}
	if h.arriving != tick || h.chunks == nil {
		h.arriving, h.chunks = tick, map[int][]byte{}
	}
	if h.chunks[index] = chunk; len(h.chunks) < count {
		return nil, false
	}
	for _, index := range slices.Sorted(maps.Keys(h.chunks)) {
		patch = append(patch, h.chunks[index]...)
	}
	h.chunks = nil
	return patch, true
}

// apply keeps the base that was named, and the newest versions, which are all that the server may name next.
func (h *heldValue) apply(codec *schema.Codec, tick, base uint64, patch []byte) (err error) {
	if base != 0 {
		at := slices.IndexFunc(h.versions, func(v version) bool { return v.tick == base })
		if at < 0 {
			return fmt.Errorf("a patch starts from the version of tick %d, which is not held", base)
		}
		if patch, err = codec.Patch(h.versions[at].bytes, patch); err != nil {
			return err
		}
		h.versions = slices.Delete(h.versions, 0, at)
	}
	if h.versions = append(h.versions, version{tick, patch}); len(h.versions) > maxVersions+2 {
		h.versions = slices.Delete(h.versions, 1, 2)
	}
	return nil
}
