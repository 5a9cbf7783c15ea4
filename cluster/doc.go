// Package cluster runs one world on many machines, over NATS. A game keeps its schema, its systems and its clients,
// and changes only how it starts.
//
// A [Worker] simulates some regions of the world, and has ghosts of what lies just beyond them. A [Gateway] holds
// connections, and decides what each of its players receives. Both are an ordinary sightline.Server, set up by the
// same function. A [Local] runs several of each in one process, in step, on an embedded NATS server.
//
// docs/cluster.md covers deployment, what each failure costs, and the rules that are weaker than on one server.
package cluster
