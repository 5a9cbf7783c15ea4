// Package sightline decides what each player of a multiplayer game may know, and sends them exactly that.
//
// A [Schema] names the types that are replicated. A [Server] runs the game's arche world: each tick simulates, commits
// who receives what, and writes a frame for each player. A [Client] keeps a world of its own that holds what its player
// receives. Systems are given a [Sim], and the same system can run on both sides.
//
// Beside this package a game imports systems/audience, a transport, and spatial for walls. The other packages under
// systems are run by the server and the client.
//
// A call that can tell that it has failed returns an error. A failure that is found later, when no call of the game's is
// there to return it, is a fault, and goes to [OnFault].
//
// A server or a client is used from one goroutine, on which it also runs the game's callbacks. The exceptions are
// [Server.Accept], [Server.Do] and the hook given to [Authenticate].
package sightline
