//go:build !purego

package replication

//go:noescape
func shapeMoves(m *moves, slots []slot) (others uint32)
