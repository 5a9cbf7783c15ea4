// Package film is a replay that has been turned into one client's frames. It plays only from its start, but needs none of
// the server's code, which would be a large part of a page's download.
//
// A film is the mark, the protocol's version, and the schema's description as a blob. For each update it then has a count
// of frames, and for each of those its tick and a blob. All numbers are varints.
package film

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

const mark = "sightline film"

// Source gives frames, as a guest.Recording does.
type Source interface {
	Description() []byte
	NextFrames(apply func(tick uint64, frame []byte) error) (still bool, err error)
}

// Make takes a source's frames until it has no more.
func Make(source Source) ([]byte, error) {
	film := codec.AppendBlob(binary.AppendUvarint([]byte(mark), session.Version), source.Description())
	var frames []byte
	for {
		var count uint64
		frames = frames[:0]
		_, err := source.NextFrames(func(tick uint64, frame []byte) error {
			count++
			frames = codec.AppendBlob(binary.AppendUvarint(frames, tick), frame)
			return nil
		})
		if err != nil {
			return nil, err
		} else if count == 0 {
			return film, nil
		}
		film = append(binary.AppendUvarint(film, count), frames...)
	}
}

// Is reports whether data starts as a film does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(mark)) }

// Player is a connection, and a guest.Recording, that gives a tick of a film in each update.
type Player struct {
	description []byte
	reader      codec.Reader
	started     bool
}

// Open copies the film.
func Open(film []byte) (*Player, error) {
	if !Is(film) {
		return nil, errors.New("the bytes are not a film")
	}
	p := &Player{reader: codec.Reader{Rest: bytes.Clone(film[len(mark):])}}
	if version := p.reader.Uvarint(); p.reader.Err == nil && version != session.Version {
		return nil, fmt.Errorf("the film is for protocol %d, but this client speaks %d", version, session.Version)
	}
	p.description = p.reader.Blob()
	if p.reader.Err != nil {
		return nil, fmt.Errorf("the film is damaged: %w", p.reader.Err)
	}
	return p, nil
}

// Description is that of the schema by which the frames are written.
func (p *Player) Description() []byte { return p.description }

// Sought reports that the next frame is the first.
func (p *Player) Sought() bool { return !p.started }

// NextFrames gives one update's. The picture is still at the first, and after the last.
func (p *Player) NextFrames(apply func(tick uint64, frame []byte) error) (still bool, err error) {
	if len(p.reader.Rest) == 0 {
		return true, nil
	}
	still, p.started = !p.started, true
	for range p.reader.Uvarint() {
		tick, frame := p.reader.Uvarint(), p.reader.Blob()
		if p.reader.Err != nil {
			break
		}
		if err := apply(tick, frame); err != nil {
			return still, err
		}
	}
	return still, p.reader.Err
}

// Send drops what the client says.
func (*Player) Send([]byte) error { return nil }

// Receive has no packets, since the frames come whole.
func (*Player) Receive() ([]byte, error) { return nil, nil }

// Close does nothing.
func (*Player) Close(transport.Closed) {}
