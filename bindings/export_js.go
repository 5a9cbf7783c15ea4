package bindings

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/flat"
	"github.com/sightline/sightline/internal/bindings/wasm"
)

func export(schema *sightline.Schema, setUp func(*sightline.Client) error) {
	wasm.Serve(flat.NewLibrary(schema, setUp, wasm.Dial))
}
