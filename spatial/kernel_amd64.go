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

func maskInBox(x, y *[lanes]float64, eights int, box *Box) uint64 {
	if cpu.X86.HasAVX2 {
		return maskInBoxAVX2(x, y, eights, box)
	}
	return maskInBoxGo(x, y, eights, box)
}

// maskInBoxAVX2 is maskInBoxGo for eights from 1 to 8.
//
//go:noescape
func maskInBoxAVX2(x, y *[lanes]float64, eights int, box *Box) uint64
