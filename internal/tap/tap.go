// Package tap lets package sightlinetest listen on a client's connections, without showing games the means.
package tap

import "github.com/sightline/sightline/transport"

// Install has a *sightline.Client pass each later connection through wrap. The root package sets it, since it cannot be
// imported here.
var Install func(client any, wrap func(transport.Conn) transport.Conn)
