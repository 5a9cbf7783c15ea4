// Command client exports the schema of crowd3d.
package main

import (
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/bindings"
)

func main() { bindings.Export(workload.Crowd3D.NewSchema(), nil) }
