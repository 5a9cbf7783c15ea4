package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
)

// ErrGap is for a log that lacks entries. Its worker may have just stored a newer checkpoint, and shortened it.
var ErrGap = errors.New("entries are missing")

// An Image is a region as its checkpoint and its last worker's log have it. Its records have this node's kinds of part.
// Any goroutine may make one.
type Image struct {
	Region uint16
	// Final is set if its worker gave it up, and Holders then have copies of its entities.
	Populated, Final bool
	Holders          []uint64
	// Writer stored it last, as of Tick.
	Writer, Tick, Serial uint64
	Entities             map[uint64]replica.Record
	Parcels              map[uint16]*Parcel
	Received             map[uint16]uint64
	Players              map[ecs.PlayerID]Player
	Walls                Walls
	// Of the Outbox, some has been Delivered.
	Outbox
	Delivered Delivered
	// Chunks are the sequence numbers of all the messages in the region's journal.
	Chunks []uint64
	// Undeliverable says why some events of another schema were left out, if any were.
	Undeliverable error

	format *replica.Format
	// log has the entries after covers. converter is nil if the stored schema is this node's.
	log       store.Journal
	covers    uint64
	converter *replica.Converter
}

// NewImage is that of a region that was never stored.
func NewImage(format *replica.Format, region uint16) *Image {
	return &Image{
		Region: region, format: format, Entities: map[uint64]replica.Record{}, Parcels: map[uint16]*Parcel{},
		Received: map[uint16]uint64{}, Players: map[ecs.PlayerID]Player{},
	}
}

// Load reads a region, and seals the log that its checkpoint names, unless that is own.
func Load(ctx context.Context, journals *store.Journals, format *replica.Format, region uint16, own store.Journal) (*Image, error) {
	return read(ctx, journals, format, region, func(log store.Journal) ([]store.Page, error) {
		if log == own { // it has nothing on a region that its worker does not hold
			return nil, nil
		}
		return journals.Seal(ctx, log)
	})
}

// Check fails where Load would, but writes nothing.
func Check(ctx context.Context, journals *store.Journals, format *replica.Format, region uint16) error {
	_, err := read(ctx, journals, format, region, func(log store.Journal) ([]store.Page, error) {
		pages, _, err := journals.Read(ctx, log)
		return slices.DeleteFunc(pages, func(seal store.Page) bool { return len(seal.Data) == 0 }), err
	})
	return err
}

func read(ctx context.Context, journals *store.Journals, format *replica.Format, region uint16, pagesOf func(store.Journal) ([]store.Page, error)) (*Image, error) {
	pages, chunks, err := journals.Read(ctx, store.OfRegion(region))
	im := NewImage(format, region)
	if err == nil {
		err = im.ReadJournal(pages)
	}
	im.Chunks, pages = chunks, nil
	if err == nil && im.log != "" {
		pages, err = pagesOf(im.log)
	}
	if err == nil {
		err = im.ReadLog(pages)
	}
	if err == nil {
		err = im.convertOutbox()
	}
	return im, err
}

// ReadJournal takes the pages of the region's own journal.
func (im *Image) ReadJournal(pages []store.Page) error {
	for _, page := range pages {
		var err error
		if bytes.HasPrefix(page.Data, []byte{1, 0}) {
			err = im.followVersion1(page)
		} else if len(page.Data) > 0 {
			err = im.startFrom(page)
		}
		if err != nil {
			return fmt.Errorf("page %d: %w", store.Last(page.Chunks), err)
		}
	}
	return nil
}

func (im *Image) startFrom(page store.Page) error {
	c, err := Unmarshal[Checkpoint](Version, page.Data)
	if err != nil {
		return err
	}
	*im = *NewImage(im.format, im.Region)
	im.Writer, im.Tick, im.Serial, im.Holders, im.Outbox = c.Writer, c.Tick, c.Serial, c.Holders, c.Outbox
	im.log, im.covers, im.Final = c.Log, c.Covers, c.Log == ""
	im.converter, err = im.format.ConverterFrom(c.Catalog)
	if err != nil {
		return err
	}
	return im.apply(&c.Section, page)
}

// ReadLog follows ReadJournal, with the pages of the log that the checkpoint names.
func (im *Image) ReadLog(pages []store.Page) error {
	for _, page := range pages {
		entries, err := Unmarshal[[]Entry](Version, page.Data)
		for i := 0; i < len(entries) && err == nil; i++ {
			err = im.follow(&entries[i], page)
		}
		if err != nil {
			return fmt.Errorf("page %d, of a log: %w", store.Last(page.Chunks), err)
		}
	}
	return nil
}

func (im *Image) follow(entry *Entry, page store.Page) error {
	if entry.Number <= im.covers {
		return nil
	} else if entry.Number != im.covers+1 {
		return fmt.Errorf("%w: entry %d follows entry %d", ErrGap, entry.Number, im.covers)
	}
	im.covers, im.Tick, im.Serial = entry.Number, max(im.Tick, entry.Tick), max(im.Serial, entry.Serial)
	im.Mail, im.Events = append(im.Mail, entry.Sent.Mail...), append(im.Events, entry.Sent.Events...)
	im.Notices = append(im.Notices, entry.Sent.Notices...)
	im.Delivered.Mail = append(im.Delivered.Mail, entry.Delivered.Mail...)
	im.Delivered.Events = append(im.Delivered.Events, entry.Delivered.Events...)
	if at := slices.IndexFunc(entry.Sections, func(s Section) bool { return s.Region == im.Region }); at >= 0 {
		return im.apply(&entry.Sections[at], page)
	}
	return nil
}

func (im *Image) apply(s *Section, page store.Page) error {
	records, err := im.parse(s.Records)
	if err != nil {
		return err
	}
	for _, id := range s.Removed {
		delete(im.Entities, id)
	}
	for _, record := range records {
		im.Entities[record.ID] = record
	}
	for _, p := range slices.DeleteFunc(s.Parcels, func(p *Parcel) bool { return p == nil }) {
		cargo, err := im.parse(p.Cargo)
		if err != nil {
			return err
		}
		p.Cargo, p.Sequence = replica.AppendRecords(nil, slices.Values(cargo)), cmp.Or(p.Sequence, store.Last(page.Chunks))
		im.Parcels[p.To] = p
	}
	for _, p := range s.Players {
		im.Players[p.ID] = p
		if !p.Issued && !p.HasCursor {
			delete(im.Players, p.ID)
		}
	}
	maps.Copy(im.Received, s.Received)
	im.Populated, im.Walls = im.Populated || s.Populated, *cmp.Or(s.Walls, &im.Walls)
	return nil
}

func (im *Image) parse(records []byte) (_ []replica.Record, err error) {
	if im.converter != nil {
		records, err = im.converter.Records(records)
	}
	if err != nil {
		return nil, err
	}
	return im.format.ParseRecords(records)
}

// Checkpoint returns one that has the image, and names no log. It leaves the Outbox to the caller.
func (im *Image) Checkpoint() *Checkpoint {
	return &Checkpoint{Catalog: im.format.Catalog, Writer: im.Writer, Tick: im.Tick, Serial: im.Serial, Section: Section{
		Region: im.Region, Populated: im.Populated, Records: replica.AppendRecords(nil, maps.Values(im.Entities)),
		Parcels: slices.Collect(maps.Values(im.Parcels)), Received: im.Received, Players: slices.Collect(maps.Values(im.Players)), Walls: &im.Walls,
	}}
}
