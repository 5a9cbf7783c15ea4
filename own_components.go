package sightline

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// checkOwnComponents refuses a schema that registers one of Sightline's components in a way that cannot apply.
func checkOwnComponents(compiled *schema.Schema) (err error) {
	for _, typ := range []reflect.Type{
		reflect.TypeFor[ecs.Parent](), reflect.TypeFor[ecs.Piece](), reflect.TypeFor[ecs.Acquisition](),
		reflect.TypeFor[ecs.SpawnKey](), reflect.TypeFor[ecs.Replicated](), reflect.TypeFor[ecs.Ghost](),
		reflect.TypeFor[ecs.Stale](), reflect.TypeFor[ecs.Predicted](), reflect.TypeFor[ecs.Pending](), reflect.TypeFor[Despawned](),
	} {
		if compiled.Column(typ) != nil {
			err = errors.Join(err, fmt.Errorf("%s cannot be registered: Sightline itself decides who learns of it", typ.Name()))
		}
	}
	for _, typ := range []reflect.Type{
		reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Scope](), reflect.TypeFor[ecs.Layer](), reflect.TypeFor[ecs.Sight](),
		reflect.TypeFor[ecs.Size](), reflect.TypeFor[ecs.Pawn](), reflect.TypeFor[ecs.Remembered](),
		reflect.TypeFor[ecs.Priority](), reflect.TypeFor[ecs.Prefab](),
	} {
		if column := compiled.Column(typ); column != nil && column.Stored {
			err = errors.Join(err, fmt.Errorf("%s counts only as a component: use Replicate, not ReplicateStored", typ.Name()))
		}
	}
	return err
}
