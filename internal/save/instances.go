package save

import (
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/save/file"
	"github.com/sightline/sightline/spatial"
)

// instances keeps a save's fresh layers apart from those of the same numbers that this server has given out.
type instances struct {
	layers engine.Layers
	// These pair the layers that were loaded with where they came from.
	byOrigin map[file.Origin]spatial.Layer
	origins  map[spatial.Layer]file.Origin
}

func newInstances(layers engine.Layers) instances {
	return instances{layers, map[file.Origin]spatial.Layer{}, map[spatial.Layer]file.Origin{}}
}

// admit returns the layer here for each of a save's. One that is new here keeps its number if that was never given out.
func (in *instances) admit(save *file.Contents) (map[spatial.Layer]spatial.Layer, error) {
	last := spatial.Layer(save.LastLayer)
	if last < engine.FirstFreshLayer {
		return nil, nil
	}
	given, err := in.layers.Reserve(last)
	if err != nil || save.Issuer == in.layers.Issuer() {
		return nil, err
	}
	here, taken := map[spatial.Layer]spatial.Layer{}, map[spatial.Layer]bool{}
	for _, instance := range save.Instances {
		saved := spatial.Layer(instance.Layer)
		layer, known := in.find(instance.Origin)
		if !known && saved > given {
			layer = saved
		} else if !known || taken[layer] {
			layer, err = in.layers.New()
		}
		if err != nil {
			return nil, err
		}
		if !known {
			in.byOrigin[instance.Origin], in.origins[layer] = layer, instance.Origin
		}
		here[saved], taken[layer] = layer, true
	}
	return here, nil
}

func (in *instances) find(origin file.Origin) (layer spatial.Layer, known bool) {
	if origin.Issuer == in.layers.Issuer() {
		return spatial.Layer(origin.Layer), true
	}
	layer, known = in.byOrigin[origin]
	return layer, known
}
