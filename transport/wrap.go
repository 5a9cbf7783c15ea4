package transport

// Wrap returns a client's end that has the link's faults on top of a real connection's. Use it in place of both of the
// link's own ends. A packet that is due goes on at the next Send or Receive.
func (l *Link) Wrap(socket Conn) Conn {
	return &wrapped{link: l, socket: socket, near: l.ClientEnd(), far: l.ServerEnd()}
}

// wrapped never closes its link, so neither end of that fails.
type wrapped struct {
	link              *Link
	socket, near, far Conn
	ended             error
}

func (w *wrapped) Send(packet []byte) error {
	if w.ended != nil {
		return w.ended
	}
	if err := w.near.Send(packet); err != nil {
		return err
	}
	return pass(w.far, w.socket)
}

func (w *wrapped) Receive() ([]byte, error) {
	if w.ended == nil {
		_ = pass(w.far, w.socket) // the socket's Receive tells of its end too, after the last packets
		w.ended = pass(w.socket, w.far)
	}
	if packet, _ := w.near.Receive(); packet != nil {
		return packet, nil
	}
	if w.ended != nil && w.link.hurry(&w.link.down) {
		return w.near.Receive()
	}
	return nil, w.ended
}

func (w *wrapped) Close(why Closed) {
	w.link.hurry(&w.link.up)
	_ = pass(w.far, w.socket) // it fails only for a socket that has ended already
	w.socket.Close(why)
}

// hurry makes the packets in flight arrive now, ahead of the end of the connection, and reports whether there are any.
func (l *Link) hurry(d *direction) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range d.queue {
		d.queue[i].arrival = l.now
	}
	return len(d.queue) > 0
}

func (w *wrapped) Linger() <-chan struct{} { return Linger(w.socket) }

// pass moves the packets that wait, up to as many as a link holds.
func pass(from, to Conn) error {
	for range maxQueued {
		packet, err := from.Receive()
		if packet == nil {
			return err
		}
		if err := to.Send(packet); err != nil {
			return err
		}
	}
	return nil
}
