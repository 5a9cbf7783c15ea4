package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
)

// A journal is one subject of a stream: a region's checkpoints, or a worker's log. Each write names the message before it, so once a new holder has
// written, every write of the old one fails. A page is cut into chunks, which start with the chunk version (1 byte),
// a random number for the page (8), the chunk's index (4) and the count of chunks (4), little-endian.
const (
	chunkVersion = 1
	chunkHeader  = 17
	// headroom is for NATS's own headers, which count against the payload.
	headroom = 512
)

// Journals are the regions' checkpoints and the nodes' logs.
type Journals struct {
	BytesWritten atomic.Uint64

	*client
	connection *Connection
	stream     jetstream.Stream
}

// ErrFenced is returned for a write to a journal that another node has written since.
var ErrFenced = errors.New("another worker has written the journal")

// Page is a whole one. Chunks are the sequence numbers of its messages, which rise across all journals.
type Page struct {
	Data   []byte
	Chunks []uint64
}

// Last returns 0 for no chunks.
func Last(chunks []uint64) uint64 {
	if len(chunks) == 0 {
		return 0
	}
	return chunks[len(chunks)-1]
}

// A Journal is named by the number of its region, or for a log, by its worker and a count.
type Journal string

// OfRegion names a region's journal.
func OfRegion(number uint16) Journal { return Journal(fmt.Sprint(number)) }

func (j *Journals) subject(name Journal) string { return j.Name + ".journal." + string(name) }

// Append writes a page after the message numbered after.
func (j *Journals) Append(ctx context.Context, journal Journal, after uint64, data []byte) (Page, error) {
	size, page := j.connection.MaxPayload()-chunkHeader, Page{Data: data}
	name, count := rand.Uint64(), max(1, (len(data)+size-1)/size)
	for index := range count {
		chunk := binary.LittleEndian.AppendUint64([]byte{chunkVersion}, name)
		chunk = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(chunk, uint32(index)), uint32(count))
		chunk = append(chunk, data[index*size:min(len(data), (index+1)*size)]...)
		var err error
		after, err = j.appendChunk(ctx, j.subject(journal), after, chunk)
		if err != nil {
			return Page{}, err
		}
		j.BytesWritten.Add(uint64(len(chunk)))
		page.Chunks = append(page.Chunks, after)
	}
	return page, nil
}

func (j *Journals) appendChunk(ctx context.Context, subject string, after uint64, chunk []byte) (sequence uint64, err error) {
	err = j.persist(ctx, func(ctx context.Context) error {
		ack, err := j.js.Publish(ctx, subject, chunk, jetstream.WithExpectLastSequencePerSubject(after))
		if err == nil {
			sequence = ack.Sequence
		}
		if !isConflict(err) {
			return err
		}
		next, failed := j.stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(subject))
		if failed == nil && bytes.HasPrefix(next.Data, chunk[:chunkHeader]) { // only the answer to an earlier try was lost
			sequence = next.Sequence
		} else if errors.Is(failed, jetstream.ErrMsgNotFound) {
			return j.checkTail(ctx, subject, after)
		}
		return failed
	})
	if err == nil && sequence == 0 {
		err = ErrFenced
	}
	return sequence, err
}

// checkTail fails while a journal still ends where its writer thinks. Otherwise NATS has lost its end, and the writer
// must read it again.
func (j *Journals) checkTail(ctx context.Context, subject string, after uint64) error {
	last, err := j.stream.GetLastMsgForSubject(ctx, subject)
	if err == nil && last.Sequence == after {
		return errors.New("another write to a journal is under way")
	} else if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	}
	return err
}

// Trim frees the messages that a checkpoint has replaced, one by one: a purge would read those of every other region
// too. Any that NATS refuses to delete is left for the region's next worker.
func (j *Journals) Trim(chunks []uint64) {
	j.tasks.Go(func(ctx context.Context) func() {
		for _, sequence := range chunks {
			_ = j.persist(ctx, func(ctx context.Context) error { // it fails only when the node stops
				if err := j.stream.DeleteMsg(ctx, sequence); !errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) {
					return err
				}
				return nil
			})
		}
		return nil
	})
}

// Read returns a journal's whole pages, and the numbers of all its messages.
func (j *Journals) Read(ctx context.Context, journal Journal) (pages []Page, chunks []uint64, err error) {
	var open assembly
	for {
		var message *jetstream.RawStreamMsg
		err = j.persist(ctx, func(ctx context.Context) (err error) {
			message, err = j.stream.GetMsg(ctx, Last(chunks)+1, jetstream.WithGetMsgSubject(j.subject(journal)))
			if errors.Is(err, jetstream.ErrMsgNotFound) {
				return nil
			}
			return err
		})
		if message == nil {
			return pages, chunks, err
		}
		chunks = append(chunks, message.Sequence)
		if whole, err := open.add(message.Data, message.Sequence); err != nil {
			return nil, nil, err
		} else if whole {
			pages = append(pages, open.Page)
		}
	}
}

// assembly passes over a page whose writer died before its last chunk.
type assembly struct {
	Page
	name uint64
	next uint32
}

func (a *assembly) add(chunk []byte, sequence uint64) (whole bool, err error) {
	if len(chunk) < chunkHeader || chunk[0] != chunkVersion {
		return false, fmt.Errorf("message %d of the journal is no chunk of version %d", sequence, chunkVersion)
	}
	name, index, count := binary.LittleEndian.Uint64(chunk[1:]), binary.LittleEndian.Uint32(chunk[9:]), binary.LittleEndian.Uint32(chunk[13:])
	if index == 0 {
		*a = assembly{name: name}
	}
	if name != a.name || index != a.next {
		return false, nil
	}
	a.Data, a.Chunks, a.next = append(a.Data, chunk[chunkHeader:]...), append(a.Chunks, sequence), index+1
	return a.next == count, nil
}
