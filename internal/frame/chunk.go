package frame

import (
	"fmt"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/wire"
)

const (
	// ChunkSize lets a chunk fit in the stored values' share of a frame of one packet.
	ChunkSize = 240
	// ChunkOverhead is about the most bytes that a chunk takes beside its own.
	ChunkOverhead = 16
	// MaxVersions is how many of a value's newest versions a client keeps, for patches to start from.
	MaxVersions = 32
)

// Chunk is part of a patch to a stored value. Versions are named by the tick at which the player first had them.
type Chunk struct {
	// The patch makes Version from Base, or from nothing if that is 0. No later patch starts from before Oldest.
	Version, Base, Oldest uint64
	Index, Count          int
	Bytes                 []byte
}

// Write appends a chunk to the frame of a tick.
func (c *Chunk) Write(w *wire.Writer, tick uint64) {
	w.Uint(tick - c.Version)
	WriteTickBefore(w, c.Base, c.Version)
	WriteTickBefore(w, c.Oldest, c.Version)
	if w.Flag(c.Count > 1) {
		w.Uint(uint64(c.Count))
		w.Uint(uint64(c.Index))
	}
	w.Blob(c.Bytes)
}

// ReadChunk reads what Write wrote.
func ReadChunk(r *wire.Reader, tick uint64) Chunk {
	c := Chunk{Version: tick - r.Uint(), Count: 1}
	c.Base = ReadTickBefore(r, c.Version)
	c.Oldest = ReadTickBefore(r, c.Version)
	if r.Flag() {
		c.Count = r.Below(codec.MaxValueSize/ChunkSize+2, "a value's count of chunks")
		c.Index = r.Below(c.Count, "a chunk's index")
	}
	c.Bytes = r.AppendBlob(nil)
	if len(c.Bytes) > ChunkSize {
		r.Fail(fmt.Errorf("a chunk of %d bytes is past the limit of %d", len(c.Bytes), ChunkSize))
	}
	return c
}
