package mirror

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

// heldValue is a client's versions of one stored value.
type heldValue struct {
	versions []version // oldest first; the last is the game's
	waiting  []frame.Chunk
	// arriving is the patch whose chunks are still coming.
	arriving frame.Chunk
	// resolved is what the references in the game's copy stand for.
	resolved []resolvedRef
}

type version struct {
	tick  uint64
	bytes []byte
}

type resolvedRef struct {
	target frame.NetID
	entity ecs.Entity
}

func (h *heldValue) newest() version {
	if len(h.versions) == 0 {
		return version{}
	}
	return h.versions[len(h.versions)-1]
}

func (m *Mirror) parseChunk(r *wire.Reader, id LocalID, c *column) {
	chunk := frame.ReadChunk(r, m.tick)
	if c.Codec == nil {
		r.Fail(fmt.Errorf("%s takes no chunks", c.Name))
	}
	if !r.OK() || c.foreign != nil && c.foreign.Own == nil {
		return
	}
	kept := c.values.Put(id)
	if *kept == nil {
		*kept = &heldValue{}
	}
	if chunk.Version <= (*kept).newest().tick {
		return // a restart has sent it again
	}
	whole, err := (*kept).gather(&chunk)
	if whole {
		err = m.patch(id, c, chunk)
		m.note(id, c, false)
	}
	if err != nil {
		r.Fail(fmt.Errorf("the %s of entity %d: %w", c.Name, m.remotes[id].net, err))
	}
}

// gather reports whether a chunk is the last of its patch, and then gives it all the patch's bytes.
func (h *heldValue) gather(chunk *frame.Chunk) (whole bool, err error) {
	had := chunk.Index * frame.ChunkSize
	switch {
	case chunk.Index == 0:
		h.arriving = *chunk
	case chunk.Version != h.arriving.Version || had > len(h.arriving.Bytes):
		return false, fmt.Errorf("chunk %d came without those before it", chunk.Index)
	default:
		h.arriving.Bytes = append(h.arriving.Bytes[:had], chunk.Bytes...)
	}
	if chunk.Index < chunk.Count-1 {
		return false, nil
	}
	chunk.Bytes, h.arriving = h.arriving.Bytes, frame.Chunk{}
	return true, nil
}

// apply keeps the versions from which the server may yet make a patch.
func (h *heldValue) apply(codec *codec.Codec, patch frame.Chunk) (err error) {
	bytes := patch.Bytes
	if patch.Base != 0 {
		at := slices.IndexFunc(h.versions, func(v version) bool { return v.tick == patch.Base })
		if at < 0 {
			return fmt.Errorf("a patch starts from the version of tick %d, which is not held", patch.Base)
		}
		bytes, err = codec.Patch(h.versions[at].bytes, bytes)
		if err != nil {
			return err
		}
	}
	h.versions = slices.DeleteFunc(h.versions, func(v version) bool { return v.tick < patch.Oldest })
	h.versions = append(slices.Delete(h.versions, 0, max(0, len(h.versions)-frame.MaxVersions)), version{patch.Version, bytes})
	return nil
}
