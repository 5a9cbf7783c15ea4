//go:build !sightline_c && !js

package bindings

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/flat"
)

func export(schema *sightline.Schema, setUp func(*sightline.Client) error) {
	library := flat.NewLibrary(schema, setUp, nil)
	if err := library.Err(); err != nil {
		log.Fatal(err)
	}
	text, err := json.Marshal(library.Game)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("\n%s%s\n", description.Marker, text)
}
