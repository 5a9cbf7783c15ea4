package moment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/playback"
	"github.com/sightline/sightline/internal/recording"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Recording is a replay, each of whose ticks is a Source.
type Recording struct {
	*recording.File
	outline  *schema.Schema
	position *schema.Column
	// typed has, for each of the file's columns, the game's of the same name and fields, or nil.
	typed []*schema.Column
}

// OpenRecording reads a replay's values by the types of a game's schema, which may be of a later build.
func OpenRecording(data []byte, game *schema.Schema) (*Recording, error) {
	file, err := recording.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	outline, err := compat.Outline(file.Schema)
	if err != nil {
		return nil, err
	}
	adapter, err := compat.New(game, file.Schema, compat.Recording)
	if err != nil {
		return nil, err
	}
	r := &Recording{File: file, outline: outline, position: game.Position, typed: make([]*schema.Column, len(outline.Columns))}
	for i := range r.typed {
		if adapter == nil { // the schemas are the same
			r.typed[i] = game.Columns[i]
		} else if adapter.Columns[i].Same {
			r.typed[i] = adapter.Columns[i].Own
		}
		if r.typed[i] != nil {
			outline.Columns[i].Name = r.typed[i].Name // the file has the longer name of the handshake
		}
	}
	if !slices.Contains(r.typed, game.Position) {
		return nil, errors.New("its position has other fields than this game's")
	}
	return r, nil
}

// At returns one tick.
func (r *Recording) At(tick uint64) Source { return recordedTick{r, tick} }

type recordedTick struct {
	*Recording
	tick uint64
}

// Look knows only the question's player among the receivers, and no reasons: a replay has the answers alone.
func (t recordedTick) Look(_ context.Context, q Question) (*Picture, error) {
	cursor := recording.NewCursor(t.File, t.outline, q.Player)
	if err := cursor.Seek(t.tick); err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	picture := &Picture{Load: Load{Tick: cursor.Tick}, WallsVersion: "none"}
	t.drawMarks(&cursor.State, picture)
	for _, p := range t.Players {
		if p.Joined <= t.tick && p.ID != playback.Spectator {
			picture.Players = append(picture.Players, Player{ID: p.ID})
		}
	}
	for slot := range cursor.View.Holds.All() {
		if e := cursor.At(slot); e != nil {
			picture.Received = append(picture.Received, Name(e.Name))
		}
	}
	if e := cursor.Find(recording.Name(q.Entity)); e != nil {
		picture.Entity = t.describe(&cursor.State, e)
		if q.Player != 0 {
			picture.Reason = &Reason{Words: "A replay records what each player received, but not why."}
		}
		if cursor.View.Holds.Has(e.Slot) {
			picture.Receivers = []Receiver{{q.Player, t.granted(&cursor.View, e)}}
		}
	}
	return picture, nil
}

// granted adds the columns that need no grant: those for everyone, and all in a file of one player's view.
func (r *Recording) granted(view *recording.View, e *recording.Entity) uint64 {
	if r.Only != 0 {
		return math.MaxUint64
	}
	return view.Grants.Get(e.Slot) | recording.OpenColumns(r.outline)
}

func (r *Recording) drawMarks(state *recording.State, picture *Picture) {
	known, layers := map[string]uint32{}, map[spatial.Layer]bool{}
	for e := range state.All() {
		kind := r.kindOf(e)
		key := fmt.Sprint(kind)
		if _, found := known[key]; !found {
			known[key], picture.Kinds = uint32(len(picture.Kinds)), append(picture.Kinds, kind)
		}
		mark, top := Mark{Name: Name(e.Name), Owner: r.ownerOf(state, e), Kind: known[key]}, e
		for above := range ancestry(state, e) {
			top = above
		}
		if top != e {
			mark.Flags |= Beneath
		}
		if position := r.find(top, r.position.Type); position.IsValid() {
			x, y := &r.position.Plan.Fields[0], &r.position.Plan.Fields[1]
			mark.X, mark.Y = Drawable(x.Float(position.UnsafePointer())), Drawable(y.Float(position.UnsafePointer()))
			mark.Layer, mark.Flags = builtIn[ecs.Layer](r, top).ID, mark.Flags|Placed
			layers[mark.Layer] = true
		}
		picture.Marks = append(picture.Marks, mark)
	}
	picture.Layers = slices.Sorted(maps.Keys(layers))
}

// ancestry visits an entity and all above it. It ends even if a damaged file has a cycle.
func ancestry(state *recording.State, e *recording.Entity) iter.Seq[*recording.Entity] {
	const deepest = 1000
	return func(yield func(*recording.Entity) bool) {
		for depth := 0; e != nil && depth < deepest && yield(e); depth++ {
			e = state.Find(e.Above)
		}
	}
}

func (r *Recording) ownerOf(state *recording.State, e *recording.Entity) ecs.PlayerID {
	for above := range ancestry(state, e) {
		if owner := builtIn[ecs.Owner](r, above).Player; owner != 0 || !above.Piece {
			return owner
		}
	}
	return 0
}

func (r *Recording) kindOf(e *recording.Entity) (kind Kind) {
	if prefab := int(builtIn[ecs.Prefab](r, e).ID); prefab >= 1 && prefab <= len(r.outline.Prefabs) {
		kind.Prefab = Clip(r.outline.Prefabs[prefab-1], MaxName)
	}
	for _, part := range slices.Concat(e.Public, e.Personal) {
		name, typed := r.outline.Columns[part.Column].Name, r.typed[part.Column]
		kind.Components = append(kind.Components, name)
		if typed != r.position && (typed == nil || !isBuiltIn(typed.Type)) {
			kind.Own = append(kind.Own, name)
		}
	}
	slices.Sort(kind.Components)
	slices.Sort(kind.Own)
	return kind
}

// valueOf returns a pointer, which is not valid unless the game has the type as it was recorded. References are left out.
func (r *Recording) valueOf(part *recording.Part) reflect.Value {
	column := r.typed[part.Column]
	if column == nil || column.Plan == nil || part.Value != nil {
		return reflect.Value{}
	}
	value := reflect.New(column.Type)
	if column.Plan.Store(value.UnsafePointer(), part.Words()) != nil {
		return reflect.Value{}
	}
	return value
}

func (r *Recording) find(e *recording.Entity, typ reflect.Type) reflect.Value {
	for _, parts := range [...][]recording.Part{e.Public, e.Personal} {
		for i := range parts {
			if column := r.typed[parts[i].Column]; column != nil && column.Type == typ {
				return r.valueOf(&parts[i])
			}
		}
	}
	return reflect.Value{}
}

// builtIn returns the zero value for a component that the entity lacks.
func builtIn[T ecs.Owner | ecs.Prefab | ecs.Layer](r *Recording, e *recording.Entity) (value T) {
	if found := r.find(e, reflect.TypeFor[T]()); found.IsValid() {
		value = found.Elem().Interface().(T)
	}
	return value
}

func (r *Recording) describe(state *recording.State, e *recording.Entity) *Entity {
	d := &Entity{Prefab: r.kindOf(e).Prefab, Owner: r.ownerOf(state, e), Above: Name(e.Above), Piece: e.Piece}
	for _, part := range slices.Concat(e.Public, e.Personal) {
		column := r.outline.Columns[part.Column]
		d.Components = append(d.Components, Component{column.Name, r.textOf(&part), column.Audience.String(), true, column.Bit})
	}
	return d
}

func (r *Recording) textOf(part *recording.Part) string {
	value := r.valueOf(part)
	switch {
	case part.Value != nil:
		return fmt.Sprintf("(%d bytes)", len(part.Value.Bytes))
	case !value.IsValid():
		return "(recorded with other fields than this game's)"
	}
	text := format(value.Elem())
	for i, name := range r.typed[part.Column].Plan.Sent().Refs {
		text += fmt.Sprintf(", where %s is entity %d", name, part.Refs[i]>>32)
	}
	return text
}
