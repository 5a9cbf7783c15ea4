//go:build !amd64 || purego

package blend

func (q *quaternion) mixNarrow(pairs []Pair) { mixRotations[float32](pairs, &q.offsets) }
