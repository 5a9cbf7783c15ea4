//go:build sightline_c

#include <stdint.h>

typedef void (*sightline_callback)(uintptr_t context, uint32_t signal, uint32_t type, uint64_t entity, const void *data, int32_t size);

void sightline_call_back(void *callback, uintptr_t context, uint32_t signal, uint32_t type, uint64_t entity, const void *data, int32_t size);
