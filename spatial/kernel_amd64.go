//go:build !purego

package spatial

import "golang.org/x/sys/cpu"

func maskWithin(x, y *[lanes]float64, eights int, centreX, centreY, limit float64) uint64 {
	if cpu.X86.HasAVX2 {
		return maskWithinAVX2(x, y, eights, centreX, centreY, limit)
	}
	return maskWithinGo(x, y, eights, centreX, centreY, limit)
}

// maskWithinAVX2 is maskWithinGo for eights from 1 to 8.
//
//go:noescape
func maskWithinAVX2(x, y *[lanes]float64, eights int, centreX, centreY, limit float64) uint64
