package worker

import (
	"maps"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
)

// notices logs the letters that are for every node and have no ack: releases, and settings of players. Whoever takes this
// worker's regions repeats the recent ones, since the worker may have died after it stored their tick and before it sent them.
type notices struct {
	clock *node.Clock
	// sentAt is by each letter's bytes.
	sentAt map[string]uint64
	// unlogged are for the log's next entry.
	unlogged [][]byte
}

// add reports a letter that is news.
func (ns *notices) add(l letter.Letter) bool {
	data := l.Bytes()
	if _, known := ns.sentAt[string(data)]; known {
		return false
	}
	ns.sentAt[string(data)], ns.unlogged = ns.clock.Tick, append(ns.unlogged, data)
	return true
}

func (ns *notices) all() (letters [][]byte) {
	for data := range ordered.Map(ns.sentAt) {
		letters = append(letters, []byte(data))
	}
	return letters
}

func (ns *notices) takeChanges() (letters [][]byte) {
	letters, ns.unlogged = ns.unlogged, nil
	return letters
}

func (ns *notices) clear() {
	clear(ns.sentAt)
	ns.unlogged = nil
}

func (ns *notices) sweep(calm *node.Calm) {
	maps.DeleteFunc(ns.sentAt, func(_ string, tick uint64) bool { return calm.Passed(ns.clock.Timeout, tick) })
}
