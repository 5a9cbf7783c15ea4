// Package flat is the whole client behind two functions, Open and Call, that take only numbers and bytes. The
// WebAssembly module and the C library export those, and the runtimes for TypeScript and C# call nothing else.
//
// Values cross as the bytes of [codec.Exact], so no runtime knows the wire format. The caller owns every buffer.
package flat

// Op is what a call does. sightline.h says what each takes and gives, and the runtimes repeat the numbers.
type Op uint32

// The operations.
const (
	OpClose Op = iota
	OpUpdate
	OpAdvance
	OpStatus
	OpListen
	OpEntities
	OpAlive
	OpFacts
	OpGet
	OpColumn
	OpGetDrawn
	OpColumnDrawn
	OpSet
	OpSend
	OpAnswer
	OpSpawnPredicted
	OpDiscard
	OpPredict
	OpOutline
	OpDeliver
	OpDrawInWorld
	OpDrawnParent
	OpDrawnTick
	OpSeek
	OpSetSpeed
	OpSetView
	OpReplayStatus
	OpIsDrawn
)

// Signal is why the library calls back. It does so only inside a call, on the caller's thread.
type Signal uint32

// The signals. Those before SignalFault come only after OpListen.
const (
	SignalConnect Signal = iota
	SignalDisconnect
	SignalSpawned
	SignalRemoved
	SignalStale
	SignalConfirmed
	SignalDropped
	SignalChanged
	SignalCleared
	SignalEvent
	SignalInput
	SignalFault
	SignalInit
	SignalPacket
	SignalHangUp
)

// Callback is given bytes that last until it returns.
type Callback func(signal Signal, typ uint32, entity uint64, data []byte)

// Request is the arguments of a call. Each operation reads those that it needs.
type Request struct {
	Op Op
	// Type is an index in the description's Types, or NoType.
	Type   uint32
	Entity uint64
	Data   []byte
}

// NoType stands for every entity in OpEntities, and for no type in a signal.
const NoType = 1<<32 - 1

// LeastRoom is the least capacity of a buffer for a reply. It holds any failure, and the reply of any operation that
// changes something, so a caller whose buffer was too short can repeat its call with a longer one.
const LeastRoom = 8 << 10

// Options are what Open is given. A number that is nil keeps its default.
type Options struct {
	Manifest string
	// URL is empty for a link that the caller carries itself, with OpDeliver and SignalPacket.
	URL, TrustHash                          string
	Credential, Token                       []byte
	InputMargin, PendingExpiry              *int32
	TeleportSpeed, Timeout, Grace, FadeTime *float64 // times are in seconds
	// Replay is played in place of a connection, unless it is empty.
	Replay []byte
}

// status is the reply to OpStatus.
type status struct {
	Player, Team, TickRate uint32
	Connected              bool
	Pawn, Now              uint64
	Token                  [16]byte

	ServerTick, Frames, BytesReceived, BytesSent, Confirmed, Dropped, Rollbacks uint64
	RoundTrip, DrawDelay, Loss                                                  float64

	Room string
}

// facts is the reply to OpFacts.
type facts struct {
	Root, Parent              uint64
	Owner                     uint32
	Pending, Stale, Predicted bool
}
