package worker

import (
	"context"
	"errors"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/store"
)

// writeAheadLog stores a worker's entries in order. It has one write under way at a time, with all the entries that waited.
type writeAheadLog struct {
	store *store.Store
	name  store.Journal
	// last and stored are numbers of entries.
	last, stored uint64
	// advanced is called when stored has risen, and sealed when another worker has ended the log.
	advanced, sealed func()

	waiting []journal.Entry
	writing bool
	// since is the tick of the oldest entry that is not stored.
	since   uint64
	waiters []waiter
	// pages are those in JetStream, oldest first.
	pages []logPage
	lives int
}

// A waiter is told the sequence number of the page that stored its entry, or 0 if none ever will.
type waiter struct {
	entry uint64
	then  func(sequence uint64)
}

type logPage struct{ lastEntry, firstChunk, lastChunk uint64 }

// restart begins a new log. What the old one had not stored is lost.
func (l *writeAheadLog) restart(worker uint64) {
	waiters := l.waiters
	*l = writeAheadLog{store: l.store, name: store.Log(worker, l.lives), lives: l.lives + 1, advanced: l.advanced, sealed: l.sealed}
	for _, w := range waiters {
		w.then(0)
	}
}

func (l *writeAheadLog) idle() bool { return l.stored == l.last }

// behind reports an entry from before a tick that is not yet stored.
func (l *writeAheadLog) behind(tick uint64) bool { return !l.idle() && l.since < tick }

func (l *writeAheadLog) append(entry journal.Entry) {
	l.last++
	entry.Number = l.last
	l.waiting = append(l.waiting, entry)
	l.write()
}

// whenStored calls then once all the entries so far are stored, or lost.
func (l *writeAheadLog) whenStored(then func(sequence uint64)) {
	if l.idle() {
		then(max(l.tail(), 1))
	} else {
		l.waiters = append(l.waiters, waiter{l.last, then})
	}
}

func (l *writeAheadLog) tail() uint64 {
	if len(l.pages) == 0 {
		return 0
	}
	return l.pages[len(l.pages)-1].lastChunk
}

func (l *writeAheadLog) write() {
	if l.writing || len(l.waiting) == 0 {
		return
	}
	entries, name, after, last := l.waiting, l.name, l.tail(), l.last
	l.waiting, l.writing, l.since = nil, true, entries[0].Tick
	l.store.Tasks.Go(func(ctx context.Context) func() {
		page, err := l.store.Journals.Append(ctx, name, after, journal.Marshal(journal.Version, &entries))
		return func() {
			switch {
			case name != l.name:
			case err == nil:
				l.written(logPage{last, page.Chunks[0], store.Last(page.Chunks)})
			case errors.Is(err, store.ErrFenced):
				l.sealed()
			}
		}
	})
}

func (l *writeAheadLog) written(page logPage) {
	l.stored, l.writing, l.pages = page.lastEntry, false, append(l.pages, page)
	l.write()
	for len(l.waiters) > 0 && l.waiters[0].entry <= l.stored {
		then := l.waiters[0].then
		l.waiters = slices.Delete(l.waiters, 0, 1)
		then(page.lastChunk)
	}
	l.advanced()
}

// shortenBy is how many pages are freed together, since a purge costs JetStream far more than a write.
const shortenBy = 32

// shorten frees the pages whose entries every checkpoint covers, but for the last page, which the next must name.
func (l *writeAheadLog) shorten(covered uint64) {
	count := 0
	for count < len(l.pages)-1 && l.pages[count].lastEntry <= covered {
		count++
	}
	if count < shortenBy {
		return
	}
	l.pages = slices.Delete(l.pages, 0, count)
	name, before := l.name, l.pages[0].firstChunk
	l.store.Tasks.Go(func(ctx context.Context) func() {
		_ = l.store.Journals.Shorten(ctx, name, before) // it fails only when the node stops
		return nil
	})
}
