// Package session is the handshake: what a client says first, what the server answers, and the tokens that resume it.
package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

const (
	// Version is that of the protocol. It is the first 16 bits of a hello in every version.
	Version = 2
	// MaxCredential is the most bytes that a client may offer the game's authentication hook.
	MaxCredential = 8 << 10

	versionBits = 16
)

// Hello is what a client repeats until the first frame arrives.
type Hello struct {
	Credential []byte
	// Token is zero unless the client asks to resume.
	Token Token
	// Tick is the newest frame that the client holds, or 0.
	Tick uint64
	// InputsDone counts the batches of inputs that the client will not send again.
	InputsDone uint64
	// Moves is the number of the last [Move] that the client has followed, or 0.
	Moves  uint64
	Schema []schema.Entry
	// Adapted is 0, or the digest of the description by which the client will read and write.
	Adapted uint64
	// Stream is that of the last Welcome. If it is not 0, CommandsAcked says how much of it was acked.
	Stream        uint64
	CommandsAcked message.Progress
	// Leg is 0 unless the client follows a [Move]. It is in the packets' headers, so ParseHello does not return it.
	Leg uint64
}

// Packets cuts the hello up for sending.
func (h *Hello) Packets() (packets [][]byte, err error) {
	var w wire.Writer
	w.Put(Version, versionBits)
	w.Blob(h.Credential)
	h.Token.write(&w)
	w.Uint(h.Tick)
	w.Uint(h.InputsDone)
	w.Uint(h.Moves)
	if w.Flag(h.Adapted != 0) {
		w.Bits(h.Adapted, 64)
	}
	if w.Flag(h.Stream != 0) {
		w.Uint(h.Stream)
		w.Uint(h.CommandsAcked.Bytes)
		w.Uint(h.CommandsAcked.Commands)
	}
	entries, _ := abridge(h.Schema)
	for _, entry := range entries {
		w.Flag(true)
		w.Blob([]byte(entry.Name))
		w.Put(uint64(entry.Checksum), 32)
	}
	w.Flag(false)
	header := legHeader(wire.Hello, h.Leg)
	header.Parts = wire.PartsFor(len(w.Bytes()))
	if len(h.Credential) > MaxCredential || header.Parts > wire.MaxParts {
		return nil, fmt.Errorf("the credential has %d bytes and the whole handshake %d, but the limits are %d and %d",
			len(h.Credential), len(w.Bytes()), MaxCredential, wire.MaxParts*wire.PartSize)
	}
	for ; header.Part < header.Parts; header.Part++ {
		packets = append(packets, header.AppendPacket(nil, w.Bytes()))
	}
	return packets, nil
}

// ParseHello returns the reason for turning the client away, if there is one.
func ParseHello(data []byte) (*Hello, *transport.Closed) {
	var r wire.Reader
	r.Reset(data)
	if version := r.Bits(versionBits); r.OK() && version != Version {
		return nil, &transport.Closed{
			Code:   transport.WrongVersion,
			Reason: fmt.Sprintf("the client speaks version %d of the protocol, and the server version %d", version, Version),
		}
	}
	h := &Hello{Credential: r.AppendBlob(nil), Token: readToken(&r), Tick: r.Uint(), InputsDone: r.Uint(), Moves: r.Uint()}
	if r.Flag() {
		h.Adapted = r.Bits(64)
	}
	if r.Flag() {
		h.Stream, h.CommandsAcked = r.Uint(), message.Progress{Bytes: r.Uint(), Commands: r.Uint()}
	}
	for r.Flag() {
		h.Schema = append(h.Schema, schema.Entry{Name: string(r.AppendBlob(nil)), Checksum: uint32(r.Bits(32))})
	}
	if len(h.Credential) > MaxCredential {
		return nil, &transport.Closed{Code: transport.OverLimit, Reason: fmt.Sprintf("the credential is past the limit of %d bytes", MaxCredential)}
	}
	if err := r.Finish(); err != nil {
		return nil, &transport.Closed{Code: transport.BadPacket, Reason: "the hello: " + err.Error()}
	}
	return h, nil
}

// CompareSchemas names the first thing that the two sides do not agree on.
func CompareSchemas(server, client []schema.Entry) error {
	if slices.Equal(server, client) {
		return nil
	}
	onlyClient := map[string]uint32{}
	for _, entry := range client {
		onlyClient[entry.Name] = entry.Checksum
	}
	for _, entry := range server {
		switch checksum, found := onlyClient[entry.Name]; {
		case !found:
			return fmt.Errorf("the client has not registered %s", entry.Name)
		case checksum != entry.Checksum:
			return fmt.Errorf("%s has other fields, tags or options on the client", entry.Name)
		}
		delete(onlyClient, entry.Name)
	}
	for _, entry := range client {
		if _, extra := onlyClient[entry.Name]; extra {
			return fmt.Errorf("the server has not registered %.100q", entry.Name)
		}
	}
	for i := range min(len(server), len(client)) {
		if server[i] != client[i] {
			return fmt.Errorf("the client registers %s in another order", server[i].Name)
		}
	}
	return errors.New("the client registers something twice")
}
