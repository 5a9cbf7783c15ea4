// Package sightline decides what each player of a multiplayer game may know, and sends them exactly that.
//
// A [Schema] lists the types that are replicated. A [Server] runs the game's arche world. In each tick it runs the game's
// systems, works out who receives what (the commit), and sends each player a delta (a frame). A [Client] keeps a world of
// its own, which holds what its player receives. Systems are given a [Sim], so the same system can run on both sides.
//
// Visibility is decided for objects. An object is a root entity and its pieces, which are received together or not at all.
// Its [Scope] says which players receive it, and each component's audience says which of those also receive that
// component. Besides this package, a game imports systems/audience, a transport, and spatial for walls. The manual starts
// at docs/integration.md.
//
// # Errors and faults
//
// An error means that a call could not be carried out. A call with an error result returns it. For a call without one, the
// current or next [Server.Tick] or [Client.Update] returns it, and for a schema or an option, [NewServer], [NewClient] or
// [Dial] does. A call without an error result that names a dead entity, or a player who has left, just does nothing.
//
// A fault means that something is wrong with one entity, one client or one connection, and that Sightline has worked
// around it and carried on. It goes to [OnFault].
//
// # Goroutines
//
// Use a server or a client from one goroutine, which also runs the game's callbacks. The exceptions are [Server.Accept],
// [Server.Do] and the hook given to [Admit].
package sightline
