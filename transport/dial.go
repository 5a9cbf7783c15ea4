package transport

import "context"

// Dialer opens a new connection to one server each time it is called, so that a client can reconnect.
// The context bounds the dialing alone: the connection outlives it.
//
// A server that turns the client away at once may do so before dialing ends. The error then wraps a *Closed.
type Dialer func(ctx context.Context) (Conn, error)
