package cluster

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Embedded is a NATS server with JetStream, inside this process.
type Embedded struct {
	server    *server.Server
	temporary string
}

// Embed starts a server for the nodes on this machine. It listens on 127.0.0.1 alone, at a free port if port is 0, and
// asks for no credentials. It keeps its data in folder, and syncs each write before it acks it. With "" it uses a
// temporary folder, and does not sync.
func Embed(port int, folder string) (*Embedded, error) {
	if port < 0 || port > 65535 {
		return nil, fmt.Errorf("cluster: the port is %d, but must be from 0 to 65535", port)
	} else if port == 0 {
		port = server.RANDOM_PORT
	}
	return embed(&server.Options{Host: "127.0.0.1", Port: port, StoreDir: folder})
}

// fatalLog keeps the one line of the server's log that says why it did not start.
type fatalLog chan error

func (l fatalLog) Fatalf(format string, args ...any) {
	select {
	case l <- fmt.Errorf(format, args...):
	default:
	}
}

func (fatalLog) Noticef(string, ...any) {}
func (fatalLog) Warnf(string, ...any)   {}
func (fatalLog) Errorf(string, ...any)  {}
func (fatalLog) Debugf(string, ...any)  {}
func (fatalLog) Tracef(string, ...any)  {}

func embed(options *server.Options) (_ *Embedded, err error) {
	e := &Embedded{}
	// By default JetStream acks a write up to two minutes before it is on the disk.
	options.JetStream, options.NoSigs, options.SyncAlways = true, true, options.StoreDir != ""
	if options.StoreDir == "" {
		e.temporary, err = os.MkdirTemp("", "sightline-nats-")
		if err != nil {
			return nil, fmt.Errorf("cluster: %w", err)
		}
		options.StoreDir = e.temporary
	}
	e.server, err = server.NewServer(options)
	if err == nil {
		err = e.start()
	}
	if err != nil {
		e.Close()
		return nil, fmt.Errorf("cluster: starting NATS: %w", err)
	}
	return e, nil
}

func (e *Embedded) start() error {
	fatal := make(fatalLog, 1)
	e.server.SetLogger(fatal, false, false)
	e.server.Start()
	select {
	case err := <-fatal:
		return err
	default:
	}
	if !e.server.ReadyForConnections(time.Minute) {
		return errors.New("it did not become ready")
	}
	return nil
}

// URL is for [Config].
func (e *Embedded) URL() string { return e.server.ClientURL() }

// Close stops the server, and removes a temporary folder.
func (e *Embedded) Close() {
	if e.server != nil {
		e.server.Shutdown()
		e.server.WaitForShutdown()
	}
	if e.temporary != "" {
		_ = os.RemoveAll(e.temporary) // the system clears it in time
	}
}
