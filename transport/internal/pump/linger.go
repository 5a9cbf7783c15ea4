//go:build !js

package pump

// Linger makes Conn a transport.Lingerer. In a page it is none: the browser finishes a close by itself, and to wait
// inside one of its callbacks would never end.
func (c *Conn) Linger() <-chan struct{} { return c.freed }
