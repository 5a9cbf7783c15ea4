#ifndef SIGHTLINE_H
#define SIGHTLINE_H

// The flat interface of a game's client. game.h has the game's own types.
//
// Values are little-endian and unpadded. A string, a slice or a map starts with its length as a varint, and an optional
// value with a byte that says whether it is there.

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Names an entity in one client's world, and is never used again. 0 is none.
typedef uint64_t sightline_entity;

#define SIGHTLINE_NO_TYPE UINT32_MAX
// The least room for a reply. With less, a call does nothing and returns INT32_MIN.
#define SIGHTLINE_LEAST_ROOM 8192

// Each says what it takes, and after the arrow what it replies.
enum sightline_op {
    SIGHTLINE_OP_CLOSE,
    SIGHTLINE_OP_UPDATE,
    SIGHTLINE_OP_ADVANCE,         // seconds as a double
    SIGHTLINE_OP_STATUS,          // -> sightline_status, and the room as a string
    SIGHTLINE_OP_LISTEN,          // a signal as a uint32_t, and a type if the signal has one
    SIGHTLINE_OP_ENTITIES,        // a type, or SIGHTLINE_NO_TYPE for all -> entities
    SIGHTLINE_OP_ALIVE,           // an entity -> a bool
    SIGHTLINE_OP_FACTS,           // an entity -> sightline_facts
    SIGHTLINE_OP_GET,             // a type and an entity -> an optional value
    SIGHTLINE_OP_COLUMN,          // a component -> a count as a uint64_t, so many entities, and their values
    SIGHTLINE_OP_GET_DRAWN,       // as GET
    SIGHTLINE_OP_COLUMN_DRAWN,    // as COLUMN
    SIGHTLINE_OP_SET,             // a type, a pending entity and a value
    SIGHTLINE_OP_SEND,            // a command's type and its value
    SIGHTLINE_OP_ANSWER,          // inside SIGHTLINE_SIGNAL_INPUT, the input
    SIGHTLINE_OP_SPAWN_PREDICTED, // a uint64_t key and a uint32_t prefab -> an entity
    SIGHTLINE_OP_DISCARD,         // a pending entity
    SIGHTLINE_OP_PREDICT,         // an entity and a bool
    SIGHTLINE_OP_OUTLINE,         // an entity -> a slice of corners, each three doubles
    SIGHTLINE_OP_DELIVER,         // a packet, for a client with no URL. Any thread may do this one
    SIGHTLINE_OP_DRAW_IN_WORLD,   // an entity -> three optional doubles, with one byte for all
    SIGHTLINE_OP_DRAWN_PARENT,    // an entity -> an entity
    SIGHTLINE_OP_DRAWN_TICK,      // -> a double
    SIGHTLINE_OP_SEEK,            // for a recording: a double, the tick
    SIGHTLINE_OP_SET_SPEED,       // a double; 0 pauses
    SIGHTLINE_OP_SET_VIEW,        // a double, the player; 0 is the whole world
    SIGHTLINE_OP_REPLAY_STATUS,   // -> three uint64_t (the first tick, the last, and the one shown) and a list of uint32_t players
    SIGHTLINE_OP_IS_DRAWN,        // an entity -> a bool. If it is false, GET_DRAWN and DRAW_IN_WORLD give the nearest value
};

// Each says what it gives. Those before FAULT come only after SIGHTLINE_OP_LISTEN.
enum sightline_signal {
    SIGHTLINE_SIGNAL_CONNECT,
    SIGHTLINE_SIGNAL_DISCONNECT, // a failure
    SIGHTLINE_SIGNAL_SPAWNED,    // an entity
    SIGHTLINE_SIGNAL_REMOVED,    // an entity, and a byte: hidden or destroyed
    SIGHTLINE_SIGNAL_STALE,      // an entity and a bool
    SIGHTLINE_SIGNAL_CONFIRMED,  // an entity
    SIGHTLINE_SIGNAL_DROPPED,    // an entity, and a byte: rejected, wrong prefab, expired, input lost or discarded
    SIGHTLINE_SIGNAL_CHANGED,    // a type and an entity
    SIGHTLINE_SIGNAL_CLEARED,    // a type and an entity
    SIGHTLINE_SIGNAL_EVENT,      // a type and a value
    SIGHTLINE_SIGNAL_INPUT,      // a type and an entity that the player owns
    SIGHTLINE_SIGNAL_FAULT,      // a failure that the client survives
    SIGHTLINE_SIGNAL_INIT,       // a predicted spawn, to fill in, or to discard if that fails
    SIGHTLINE_SIGNAL_PACKET,     // a packet for the server, from a client with no URL
    SIGHTLINE_SIGNAL_HANG_UP,    // a failure that says why such a client has ended its connection
};

#pragma pack(push, 1)
typedef struct {
    uint32_t player, team, tick_rate;
    bool connected;
    sightline_entity pawn;
    uint64_t now;
    uint8_t token[16];
    uint64_t server_tick, frames, bytes_received, bytes_sent, confirmed, dropped, rollbacks;
    double round_trip, draw_delay, loss; // times are in seconds
} sightline_status;

typedef struct {
    sightline_entity root, parent;
    uint32_t owner;
    bool pending, stale, predicted;
} sightline_facts;
#pragma pack(pop)

// Is called only inside a call, on its thread. It may call in again, unless it was given a packet. It must return.
typedef void (*sightline_callback)(uintptr_t context, uint32_t signal, uint32_t type, sightline_entity entity, const void *data, int32_t size);

// Both functions return the size of their reply. If that is more than the room, repeat the call with enough.
// For a failure the size is negative, and the reply is four strings: its kind, its message, and a closed connection's
// code and reason.

// Makes a client, and replies with its handle as a uint32_t. The options are five strings (GAME_MANIFEST, the URL, a
// certificate's hash to trust, the credential, a token to resume), two optional int32_t (the input margin, the pending
// expiry), four optional doubles (the teleport speed; and in seconds the timeout, the grace and the fade time), and a
// string that is empty, or has a replay to play in place of a connection.
int32_t sightline_open(sightline_callback callback, uintptr_t context, const void *options, int32_t size, void *reply, int32_t room);

int32_t sightline_call(uint32_t client, uint32_t op, uint32_t type, sightline_entity entity, const void *data, int32_t size, void *reply, int32_t room);

#ifdef __cplusplus
}
#endif
#endif
