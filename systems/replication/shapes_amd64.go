//go:build !purego

package replication

//go:noescape
func shapeMoves(m *moveBatch, slots []slot) (others uint32)
