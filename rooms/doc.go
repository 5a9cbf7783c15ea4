// Package rooms runs many servers behind one listener: a lobby, and matches or instances that open and close while the
// process runs. A [Hub] logs clients in, sends each to a [Room], and ticks all rooms on one pool of threads.
//
// Each room is an ordinary server with a world of its own. Its systems and callbacks run on one goroutine at a time,
// but those of different rooms run at once.
package rooms
