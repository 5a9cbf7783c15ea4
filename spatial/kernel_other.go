//go:build !amd64 || purego

package spatial

func narrowSurely(blocks []contents, probes []probe, chosen []uint32, c *circle) (done int) {
	return narrowSurelyGo(blocks, probes, chosen, c)
}

func inBox(rough *roughLanes, box *roughBox) uint64 { return inBoxGo(rough, box) }

func moveWithinBlocks(ix *Index, ids []uint32, to []Point) (done int) {
	return moveWithinBlocksGo(ix, ids, to)
}
