package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
)

const (
	termsKey     = "terms"
	termsVersion = 1
)

// terms are what the nodes that run at one time must agree on. Unlike the manifest, they may change once all have stopped.
type terms struct {
	ours []term
	// revision is that of the stored terms that this node agreed to, or 0 until it has.
	revision uint64
}

type term struct{ Name, Value string }

func termsOf(c *Config, e *engine.Engine, carried []reflect.Type) *terms {
	t, sight := &terms{}, e.Sight
	add := func(name string, values ...any) { t.ours = append(t.ours, term{name, fmt.Sprint(values...)}) }
	add("DefaultScope", e.Snap.DefaultScope)
	add("Band", c.Band)
	add("the sight's Margin, LingerTicks, LookAhead and Test", sight.Margin, sight.LingerTicks, sight.LookAhead, sight.Test != nil)
	for _, entry := range e.Snap.Schema.Handshake() {
		add("the checksum of "+entry.Name, entry.Checksum)
	}
	for i, typ := range carried {
		add(fmt.Sprint("carried type ", i+1), typ.PkgPath(), " ", typ.String())
	}
	return t
}

// addTypes adds those that only nodes have, and the versions of all.
func (t *terms) addTypes(world *replica.World) {
	for _, entry := range world.Description {
		t.ours = append(t.ours, term{"the checksum of the part " + entry.Name, fmt.Sprint(entry.Checksum)})
	}
	for _, entry := range world.StoredTypes() {
		checksum := crc32.ChecksumIEEE(codec.Marshal(nil, &entry.Description, nil))
		t.ours = append(t.ours, term{"the version and fields of " + entry.Name, fmt.Sprint(entry.Version, checksum)})
	}
}

// agree stores this node's terms, unless other nodes are running on different ones.
func (t *terms) agree(ctx context.Context, s *store.Store, alone bool) error {
	stored, err := s.Edit(ctx, termsKey, func(old []byte) ([]byte, bool) {
		return codec.Marshal([]byte{termsVersion}, &t.ours, nil), len(old) == 0 || alone && t.compare(old) != nil
	})
	if err != nil {
		return err
	}
	if err := t.compare(stored.Value); err != nil {
		return errRunning(s, err)
	}
	t.revision = stored.Revision
	return nil
}

func errRunning(s *store.Store, difference error) error {
	return fmt.Errorf("this node cannot join the cluster %q until its nodes have stopped: %w", s.Name, difference)
}

// follow ends a node that was taken for stopped, or that started at the same moment as one with other terms.
func (t *terms) follow(s *store.Store, change store.Change) {
	if t.revision == 0 || change.Revision <= t.revision {
		return
	}
	if err := t.compare(change.Value); err != nil {
		s.Fail(fmt.Errorf("the cluster %q has started again without this node: %w", s.Name, err))
	}
}

func (t *terms) compare(stored []byte) error {
	data, known := bytes.CutPrefix(stored, []byte{termsVersion})
	if !known {
		return errors.New("they are of a later release")
	}
	theirs, err := codec.Unmarshal[[]term](data, nil)
	if err != nil || slices.Equal(theirs, t.ours) {
		return err
	}
	for _, one := range slices.Concat(t.ours, theirs) {
		named := func(other term) bool { return other.Name == one.Name }
		if !slices.ContainsFunc(t.ours, named) || !slices.ContainsFunc(theirs, named) {
			return fmt.Errorf("%.200s is missing, from them or from this node", one.Name)
		}
	}
	for i, our := range t.ours[:min(len(t.ours), len(theirs))] {
		if their := theirs[i]; our != their {
			return fmt.Errorf("they have %.200q for %.200s, and this node %q for %s", their.Value, their.Name, our.Value, our.Name)
		}
	}
	return errors.New("they have another number of types")
}
