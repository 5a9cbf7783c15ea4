//go:build linux || darwin

package ws

import (
	"net"

	"golang.org/x/sys/unix"
)

// maxUnsent does not count bytes in flight, so it does not limit the speed of a long link.
const maxUnsent = 4 << 10

// limitUnsent keeps a slow peer's backlog in our queue, where it can be dropped. The kernel would hold megabytes.
// Where that fails the connection still works.
func limitUnsent(conn *net.TCPConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent)
		})
	}
}
