//go:build !linux && !darwin && !js

package ws

import "net"

// sendBuffer has room for the largest frame.
const sendBuffer = 96 << 10

// limitUnsent bounds a slow peer's backlog in the kernel. Where that fails the connection still works.
func limitUnsent(conn *net.TCPConn) { _ = conn.SetWriteBuffer(sendBuffer) }
