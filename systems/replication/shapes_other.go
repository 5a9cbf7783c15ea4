//go:build !amd64 || purego

package replication

func shapeMoves(m *moveBatch, slots []slot) (others uint32) { return shapeMovesGo(m, slots) }
