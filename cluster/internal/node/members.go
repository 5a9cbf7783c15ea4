package node

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/sightline/sightline/cluster/internal/store"
)

// Members follows which nodes are alive, and which worker holds each region.
type Members struct {
	// Self is this node's id, which is odd for a gateway. Later nodes have higher ones, as far as their clocks agree.
	Self uint64
	// Lease is this node's, once it has joined.
	Lease *store.Lease
	// Leases has each node's last renewal.
	Leases map[uint64]store.Change
	// Holders has, by region, the worker whose claim stands for as long as its own lease does, or 0.
	Holders []uint64
	// Loads are by region.
	Loads []Load
	// Version rises when a node comes, goes or begins to retire, and when a load changes.
	Version uint64

	revisions     []uint64 // beside Holders
	regionChanged func(region uint16)
}

func newMembers(gateway bool, regions int, regionChanged func(uint16)) *Members {
	id := uint64(time.Now().UnixMicro())<<12 | rand.Uint64N(1<<11)<<1
	if gateway {
		id |= 1
	}
	return &Members{
		Self: id, Leases: map[uint64]store.Change{}, Holders: make([]uint64, regions), revisions: make([]uint64, regions), regionChanged: regionChanged,
		Loads: make([]Load, regions),
	}
}

// IsGateway tells the two kinds of node apart by an id.
func IsGateway(id uint64) bool { return id&1 == 1 }

// LeaseKey is where a node's lease is stored.
func LeaseKey(id uint64) string { return "node." + strconv.FormatUint(id, 10) }

// RegionKey is where the id of a region's worker is stored.
func RegionKey(region uint16) string { return "region." + strconv.Itoa(int(region)) }

// ParseNumber reads an id from a key or a stored value. Anything else is 0.
func ParseNumber[Text string | []byte](text Text) uint64 {
	number, _ := strconv.ParseUint(string(text), 10, 64)
	return number
}

// Alive reports a node whose lease stands.
func (m *Members) Alive(id uint64) bool { return m.State(id) != "" }

// State is store.Serving, store.Retiring, or "" for a node that has no lease.
func (m *Members) State(id uint64) string { return string(m.Leases[id].Value) }

func (m *Members) followLease(id uint64, change store.Change) {
	if known := m.Leases[id]; known.Revision == change.Revision && known.At.Equal(change.At) { // a watch has started again
		return
	}
	if m.State(id) != string(change.Value) {
		m.Version++
	}
	if len(change.Value) == 0 {
		delete(m.Leases, id)
	} else {
		m.Leases[id] = change
	}
}

// expire goes by this node's clock, since the server's can step.
func (m *Members) expire(before time.Time) {
	for id, renewal := range m.Leases {
		if renewal.Heard.Before(before) {
			m.followLease(id, store.Change{})
		}
	}
}

// FollowRegion takes a value of a region's key, unless a newer one has come.
func (m *Members) FollowRegion(region uint64, change store.Change) {
	if region < uint64(len(m.Holders)) && change.Revision > m.revisions[region] {
		m.Holders[region], m.revisions[region] = ParseNumber(change.Value), change.Revision
		m.regionChanged(uint16(region))
	}
}

// EverClaimed reports that some region has had a worker.
func (m *Members) EverClaimed() bool { return slices.Max(m.revisions) != 0 }
