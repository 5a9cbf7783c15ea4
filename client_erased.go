package sightline

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/erased"
	"github.com/sightline/sightline/internal/schema"
)

// erasedClient is the part of the generic functions that needs no type argument.
type erasedClient struct{ *Client }

func init() {
	erased.ClientOf = func(client any) erased.Client { return erasedClient{client.(*Client)} }
	erased.Compile = func(draft any) (*schema.Schema, error) { return draft.(*Schema).compile() }
}

func (c erasedClient) Stored(typ reflect.Type, e Entity) unsafe.Pointer {
	return c.scene.Stores.Of(typ).Find(e)
}

func (c erasedClient) Store(typ reflect.Type, e Entity, value unsafe.Pointer) {
	c.scene.Stores.Of(typ).Put(e, value)
}

func (c erasedClient) OnChanged(typ reflect.Type, callback func(Entity)) {
	c.listen(c.guest.Mirror.Changed, typ, callback)
}

func (c erasedClient) OnCleared(typ reflect.Type, callback func(Entity)) {
	c.listen(c.guest.Mirror.Cleared, typ, callback)
}

func (c erasedClient) listen(byColumn [][]func(Entity), typ reflect.Type, callback func(Entity)) {
	column := c.schema.Column(typ)
	if c.schema.Columns[column.Index] == column { // one for the Server audience never comes
		byColumn[column.Index] = append(byColumn[column.Index], guarded1(c.Sim, callback))
	}
}

func (c erasedClient) OnEvent(typ reflect.Type, handle func(event unsafe.Pointer)) {
	c.guest.Inbox.Handlers.Add(c.schema.Events.Find(typ), func(_ PlayerID, event unsafe.Pointer) {
		c.scene.Faults.Guard(func() { handle(event) })
	})
}

func (c erasedClient) Send(typ reflect.Type, command unsafe.Pointer) error {
	if c.guest.Ended != nil {
		return errors.Join(errors.New("the command was not sent"), c.guest.Ended)
	}
	return c.guest.Commands.Send(c.schema.Commands.Find(typ), command, c.guest.Mirror)
}

func (c erasedClient) ProvideInput(typ reflect.Type, provide func(e Entity, input unsafe.Pointer) bool) {
	c.guest.Predictor.Provide(c.schema.Inputs.Find(typ), func(e Entity, input unsafe.Pointer) (provided bool) {
		c.scene.Faults.Guard(func() { provided = provide(e, input) })
		return provided
	})
}

func (c erasedClient) Listed(e Entity) bool { return !c.unannounced(e) }

func (c erasedClient) Drawn(typ reflect.Type, e Entity, value unsafe.Pointer) bool {
	return c.guest.Drawer.Read(c.schema.Column(typ), e, value)
}

func (c erasedClient) AllDrawn(typ reflect.Type) ([]Entity, unsafe.Pointer) {
	return c.guest.Drawer.ReadAll(c.schema.Column(typ))
}
