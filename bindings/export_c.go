//go:build sightline_c && !js

package bindings

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/clib"
	"github.com/sightline/sightline/internal/bindings/flat"
)

func export(schema *sightline.Schema, setUp func(*sightline.Client) error) {
	clib.Serve(flat.NewLibrary(schema, setUp, clib.Dial))
}
