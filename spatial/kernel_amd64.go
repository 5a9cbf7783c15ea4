//go:build !purego

package spatial

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func narrowSurely(blocks []contents, probes []probe, chosen []uint32, c *circle) (done int) {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return narrowSurelyAVX2(&blocks[0], &probes[0], chosen, c)
	}
	return narrowSurelyGo(blocks, probes, chosen, c)
}

//go:noescape
func narrowSurelyAVX2(blocks *contents, probes *probe, chosen []uint32, c *circle) (done int)

func inBox(rough *roughLanes, box *roughBox) uint64 {
	if cpu.X86.HasAVX2 {
		return inBoxAVX2(rough, box)
	}
	return inBoxGo(rough, box)
}

//go:noescape
func inBoxAVX2(rough *roughLanes, box *roughBox) uint64

// The assembly takes a spot without its lane for the offset of its block.
var _ [lanes]byte = [unsafe.Sizeof(block{})]byte{}

func moveWithinBlocks(ix *Index, ids []uint32, to []Point) (done int) {
	if cpu.X86.HasAVX2 {
		return moveWithinBlocksAVX2(ix, ids, &to[0])
	}
	return moveWithinBlocksGo(ix, ids, to)
}

//go:noescape
func moveWithinBlocksAVX2(ix *Index, ids []uint32, to *Point) (done int)
