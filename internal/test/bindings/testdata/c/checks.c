// Joins the test game through the C headers, and prints some of its pawn.
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/game.h"

static uint8_t options[1 << 16], reply[SIGHTLINE_LEAST_ROOM];
static int32_t size;

static void add_string(const char *text) {
    size_t left = strlen(text);
    for (; left >= 128; left >>= 7) options[size++] = (uint8_t)(left | 128);
    options[size++] = (uint8_t)left;
    for (; *text; text++) options[size++] = (uint8_t)*text;
}

static int32_t call(uint32_t client, uint32_t op, uint32_t type, sightline_entity entity) {
    return sightline_call(client, op, type, entity, NULL, 0, reply, sizeof reply);
}

int main(int count, char **words) {
    assert(count == 2);
    const char *strings[] = {GAME_MANIFEST, words[1], "", "sésame", ""};
    for (int i = 0; i < 5; i++) add_string(strings[i]);
    size += 7; // none of the optional numbers, and no replay
    assert(sightline_open(NULL, 0, options, size, NULL, 0) == INT32_MIN);
    assert(sightline_open(NULL, 0, options, size - 1, reply, sizeof reply) < 0);
    assert(sightline_open(NULL, 0, options, size, reply, sizeof reply) == 4);
    uint32_t client;
    memcpy(&client, reply, sizeof client);

    sightline_status status = {0};
    while (!status.pawn) {
        usleep(16000);
        assert(call(client, SIGHTLINE_OP_UPDATE, 0, 0) == 0);
        assert(call(client, SIGHTLINE_OP_STATUS, 0, 0) == sizeof status + 1);
        memcpy(&status, reply, sizeof status);
    }
    assert(call(client, 999, 0, 0) < 0 && call(client, SIGHTLINE_OP_GET, 999, status.pawn) < 0);
    assert(call(client, SIGHTLINE_OP_FACTS, 0, status.pawn) == sizeof(sightline_facts));
    game_Plain plain;
    assert(call(client, SIGHTLINE_OP_GET, GAME_TYPE_Plain, status.pawn) == 1 + sizeof plain);
    memcpy(&plain, reply + 1, sizeof plain);
    printf("%" PRIu64 " %g %d\n", plain.U64, plain.Corners[1].X, plain.Inner.Plain);
    assert(call(client, SIGHTLINE_OP_CLOSE, 0, 0) == 0 && call(client, SIGHTLINE_OP_UPDATE, 0, 0) < 0);
    return 0;
}
