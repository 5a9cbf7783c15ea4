package journal

import (
	"errors"

	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/spatial"
)

// Version 1 had no logs. A region's journal was a checkpoint, and then pages of what could not wait for the next.
// A claim was a page with no bytes.
type pageV1 struct {
	// Fingerprint is that of the kinds of part.
	Fingerprint          uint32
	Whole, Final         bool
	Writer, Tick, Serial uint64
	Holders              []uint64
	Walls, RemovedWalls  []spatial.Wall
	Records              []byte
	Parcels              []parcelV1
	Received             map[uint16]uint64
}

type parcelV1 struct {
	From, To       uint16
	Sequence, Tick uint64
	Holders        []uint64
	Cargo          []byte
}

func (im *Image) followVersion1(stored store.Page) error {
	page, err := Unmarshal[pageV1](1, stored.Data)
	if err != nil {
		return err
	}
	converter, err := im.format.ConverterFromVersion1(page.Fingerprint)
	if err != nil {
		return err
	}
	section := Section{Records: page.Records, Received: page.Received, Populated: page.Whole}
	if page.Whole {
		*im = *NewImage(im.format, im.Region)
		section.Walls = &Walls{page.Walls, page.RemovedWalls}
	}
	im.converter = converter
	im.Writer, im.Tick, im.Serial, im.Holders, im.Final = page.Writer, page.Tick, page.Serial, page.Holders, page.Final
	var left Section
	for _, p := range page.Parcels {
		section.Parcels = append(section.Parcels, &Parcel{From: p.From, To: p.To, Sequence: p.Sequence, Tick: p.Tick, Holders: p.Holders, Cargo: p.Cargo})
		cargo, err := im.parse(p.Cargo)
		if err != nil {
			return err
		}
		for i := 0; i < len(cargo) && p.Sequence == 0; i++ {
			left.Removed = append(left.Removed, cargo[i].ID)
		}
	}
	return errors.Join(im.apply(&section, stored), im.apply(&left, stored))
}
