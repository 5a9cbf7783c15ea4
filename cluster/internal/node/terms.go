package node

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/compat"
)

const (
	termsKey     = "terms"
	termsVersion = 1
	// maxTerms bounds their size before they are compressed.
	maxTerms = 64 << 20
)

// terms say which builds of the game the running nodes may have. Unlike the manifest, they change with each patch.
type terms struct {
	// InForce is the build whose workers have the regions. It never goes back.
	InForce uint64
	// Builds are oldest first, and each only adds to those before it.
	Builds []build
}

// A build is all that nodes must know of each other to run together.
type build struct {
	Number  uint64
	Options []option
	// Catalog and Mirrored are those of package replica, and Sent describes what clients are sent.
	Catalog  []byte
	Mirrored stored.Catalog
	Sent     []byte
}

type option struct{ Name, Value string }

func buildOf(n *Node) build {
	e, sight := n.Engine, n.Engine.Sight
	return build{Catalog: n.World.Format.Catalog, Mirrored: n.World.Format.Mirrored, Sent: compat.Describe(e.Snap.Schema), Options: []option{
		{"DefaultScope", fmt.Sprint(e.Snap.DefaultScope)},
		{"Band", fmt.Sprint(n.Config.Band)},
		{"the sight's Margin, LingerTicks, LookAhead and Test", fmt.Sprint(sight.Margin, sight.LingerTicks, sight.LookAhead, sight.Test != nil)},
	}}
}

// equals does not compare the numbers.
func (b build) equals(other build) bool {
	b.Number = other.Number
	return bytes.Equal(codec.Marshal(nil, &b, nil), codec.Marshal(nil, &other, nil))
}

// find returns nil unless the terms have the build.
func (t *terms) find(b build) *build {
	if at := slices.IndexFunc(t.Builds, b.equals); at >= 0 {
		return &t.Builds[at]
	}
	return nil
}

func (t *terms) isInForce(b build) bool {
	found := t.find(b)
	return found != nil && found.Number == t.InForce
}

// nextNumber is one that no build has had.
func (t *terms) nextNumber() uint64 {
	if len(t.Builds) == 0 {
		return 1
	}
	return t.Builds[len(t.Builds)-1].Number + 1
}

// marshal compresses them, since a large schema's names would not fit in one of NATS's messages.
func (t *terms) marshal() []byte {
	data := bytes.NewBuffer([]byte{termsVersion})
	w, _ := flate.NewWriter(data, flate.BestSpeed) // the level is valid, and a buffer takes all that is written
	_, _ = w.Write(codec.Marshal(nil, t, nil))
	_ = w.Close()
	return data.Bytes()
}

// parseTerms returns none for a cluster that has stored none.
func parseTerms(data []byte) (terms, error) {
	if len(data) == 0 {
		return terms{}, nil
	} else if data[0] != termsVersion {
		return terms{}, errors.New("its terms are of a later release")
	}
	plain, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(data[1:])), maxTerms))
	if err != nil {
		return terms{}, fmt.Errorf("its terms: %w", err)
	}
	return codec.Unmarshal[terms](plain, nil)
}
