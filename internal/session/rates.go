package session

// The limits on a client's packets.
const (
	// PacketsPerTick is the steady rate that a server allows, and PacketBurst how many past it end the connection.
	PacketsPerTick, PacketBurst = 32, 1024
	// OwnPacketsPerTick is the steady rate that this library's client keeps to.
	OwnPacketsPerTick = PacketsPerTick / 2
)
