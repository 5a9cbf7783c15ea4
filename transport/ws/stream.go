//go:build !js

package ws

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

const (
	// maxOverhead is how many bytes a client may send that are no part of a packet. The library consumes pings and
	// empty fragments without returning, so only a count beneath it can notice a flood of them.
	maxOverhead = 64 << 10
	// overheadPerPacket is what each packet earns back: its header, and a ping or two.
	overheadPerPacket = 32
)

// stream lies between the WebSocket library and a client's connection.
type stream struct {
	net.Conn
	overhead atomic.Int64

	mu       sync.Mutex
	gathered *bytes.Buffer // nil unless gather is running
}

var gatherBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (s *stream) Read(buffer []byte) (int, error) {
	if s.overhead.Load() > maxOverhead {
		return 0, pump.Reason(transport.OverLimit, "a flood of frames that hold no packet")
	}
	n, err := s.Conn.Read(buffer)
	s.overhead.Add(int64(n))
	return n, hideEOF(err)
}

// hideEOF keeps the library from taking the end of the connection for the end of a message, which it would cut short.
func hideEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (s *stream) refund(packetSize int) {
	if s.overhead.Add(-int64(packetSize+overheadPerPacket)) < 0 {
		s.overhead.Store(0)
	}
}

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gathered != nil {
		return s.gathered.Write(data)
	}
	return s.Conn.Write(data)
}

// gather sends all that write writes in one piece. The library would make a system call for each message.
func (s *stream) gather(write func() error) error {
	buffer := gatherBuffers.Get().(*bytes.Buffer)
	defer gatherBuffers.Put(buffer)
	buffer.Reset()
	s.mu.Lock()
	s.gathered = buffer
	s.mu.Unlock()

	writeErr := write()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.gathered = nil
	_, err := buffer.WriteTo(s.Conn)
	return errors.Join(writeErr, err)
}

// upgradeWriter hands the library a stream in place of the bare connection.
type upgradeWriter struct {
	http.ResponseWriter
	stream *stream
}

func (w *upgradeWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	// Gin holds the status line back until this call. The library makes it too, but cannot see through us.
	if gin, ok := w.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		gin.WriteHeaderNow()
	}
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	w.stream = &stream{Conn: conn}
	buffers.Writer.Reset(w.stream)
	return w.stream, buffers, nil
}
