//go:build sightline_c

// The library's entry points, which keep Go from breaking the signal by which .NET stops a thread for its collector.
//
// On loading, Go moves the host's signal handlers to each thread's alternate stack, since a goroutine's own is too small
// for them. But .NET's alternate stack is too small for that handler as well. So the handler is moved back, and the
// signal waits while a thread runs Go.

#include <stdint.h>

#include "_cgo_export.h"
#include "entry.h"

#ifdef __linux__

#include <pthread.h>
#include <signal.h>

static int guarded;

// Its priority has this run before Go's start.
__attribute__((constructor(101))) static void find_handler(void) {
	struct sigaction action;
	sigaction(SIGRTMIN, 0, &action);
	guarded = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && !(action.sa_flags & SA_ONSTACK);
}

static void restore_handler(void) {
	struct sigaction action;
	sigaction(SIGRTMIN, 0, &action);
	action.sa_flags &= ~SA_ONSTACK;
	sigaction(SIGRTMIN, &action, 0);
}

static void mask_signal(int how) {
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	pthread_sigmask(how, &set, 0);
}

static void enter_go(void) {
	static pthread_once_t restored = PTHREAD_ONCE_INIT;
	static __thread int attached;
	if (!guarded) {
		return;
	}
	if (!attached) {
		pthread_once(&restored, restore_handler);
		attachThread(); // Go unblocks the signal in a thread's first call
		attached = 1;
	}
	mask_signal(SIG_BLOCK);
}

static void leave_go(void) {
	if (guarded) {
		mask_signal(SIG_UNBLOCK);
	}
}

#else

static void enter_go(void) {}
static void leave_go(void) {}

#endif

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

EXPORT int32_t sightline_open(void *callback, uintptr_t context, void *options, int32_t size, void *reply, int32_t room) {
	enter_go();
	int32_t result = openClient(callback, context, options, size, reply, room);
	leave_go();
	return result;
}

EXPORT int32_t sightline_call(uint32_t client, uint32_t op, uint32_t type, uint64_t entity, void *data, int32_t size, void *reply, int32_t room) {
	enter_go();
	int32_t result = callClient(client, op, type, entity, data, size, reply, room);
	leave_go();
	return result;
}

void sightline_call_back(void *callback, uintptr_t context, uint32_t signal, uint32_t type, uint64_t entity, const void *data, int32_t size) {
	leave_go();
	((sightline_callback)callback)(context, signal, type, entity, data, size);
	enter_go();
}
