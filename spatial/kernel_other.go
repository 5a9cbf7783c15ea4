//go:build !amd64 || purego

package spatial

func maskWithin(x, y *[lanes]float64, eights int, centreX, centreY, limit float64) uint64 {
	return maskWithinGo(x, y, eights, centreX, centreY, limit)
}

func maskInBox(x, y *[lanes]float64, eights int, box *Box) uint64 {
	return maskInBoxGo(x, y, eights, box)
}
