//go:build !amd64 || purego

package blend

import "github.com/sightline/sightline/internal/codec"

func mixNarrow(pairs []Pair, parts *[4]codec.Slot[float32]) { mixRotations(pairs, parts) }
