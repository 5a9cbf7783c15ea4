package mirror

import (
	"errors"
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

func (p *Parser) parseChunk(r *wire.Reader, id LocalID, c *column) {
	chunk := frame.ReadChunk(r, p.state.tick)
	if c.Codec == nil {
		r.Fail(fmt.Errorf("%s takes no chunks", c.Name))
	}
	if !r.OK() || c.foreign != nil && c.foreign.Own == nil {
		return
	}
	held := c.value(id)
	if chunk.Version <= held.newest().tick {
		return // a restart has sent it again
	}
	whole, err := held.gather(&chunk)
	if whole {
		held.await(chunk)
		err = p.state.unread.applyWaiting(id, c)
		c.noteChange(id)
	}
	if err != nil {
		r.Fail(fmt.Errorf("the %s of entity %d: %w", c.Name, p.state.remotes[id].net, err))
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

// await queues a patch behind any that wait. A whole value makes those needless.
func (h *heldValue) await(patch frame.Chunk) {
	if patch.Base == 0 {
		h.waiting = h.waiting[:0]
	}
	if last := len(h.waiting) - 1; last < 0 || h.waiting[last].Version < patch.Version {
		h.waiting = append(h.waiting, patch)
	}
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

// unreadValues are those on which a game's own read function panicked. The server will not send them again.
type unreadValues []change

func (u *unreadValues) applyWaiting(id LocalID, c *column) error {
	held := c.values.Get(id)
	for i, next := range held.waiting {
		if err := held.apply(c.Codec, next); err != nil {
			held.waiting = held.waiting[i:]
			if len(held.waiting) > frame.MaxVersions {
				return err
			}
			return u.keepIfPanicked(id, c, err)
		}
	}
	clear(held.waiting)
	held.waiting = held.waiting[:0]
	return nil
}

// keepIfPanicked returns any other error.
func (u *unreadValues) keepIfPanicked(id LocalID, c *column, err error) error {
	if !errors.Is(err, codec.ErrPanicked) {
		return err
	}
	if !slices.Contains(*u, change{id, c}) {
		*u = append(*u, change{id, c})
	}
	return nil
}

func (u *unreadValues) retry() (err error) {
	unread := *u
	*u = nil
	for _, value := range unread {
		if value.column.values.Get(value.id) != nil {
			err = errors.Join(err, u.applyWaiting(value.id, value.column))
			value.column.noteChange(value.id)
		}
	}
	return err
}
