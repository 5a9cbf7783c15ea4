package node

import (
	"bytes"
	"maps"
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
	// InForce is the build whose workers have the regions.
	InForce uint64
	// Version rises when a node comes, goes or has another state, and when a load or the terms change.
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

// Alive reports a node whose lease stands.
func (m *Members) Alive(id uint64) bool { return len(m.Leases[id].Value) > 0 }

// State is that of a node's lease, or "" if it has none.
func (m *Members) State(id uint64) string {
	state, _, _ := bytes.Cut(m.Leases[id].Value, []byte(" "))
	return string(state)
}

// Build is the number of a living node's.
func (m *Members) Build(id uint64) uint64 {
	_, build, _ := bytes.Cut(m.Leases[id].Value, []byte(" "))
	return store.ParseNumber(build)
}

// Works reports a living worker that has not begun to stop.
func (m *Members) Works(id uint64) bool {
	return !IsGateway(id) && m.Alive(id) && m.State(id) != store.Retiring
}

// Workers lists those of a build that have not begun to stop, oldest first.
func (m *Members) Workers(build uint64) []uint64 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Leases)), func(id uint64) bool { return !m.Works(id) || m.Build(id) != build })
}

func (m *Members) followLease(id uint64, change store.Change) {
	if known := m.Leases[id]; known.Revision == change.Revision && known.At.Equal(change.At) { // a watch has started again
		return
	}
	if !bytes.Equal(m.Leases[id].Value, change.Value) {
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
		m.Holders[region], m.revisions[region] = store.ParseNumber(change.Value), change.Revision
		m.regionChanged(uint16(region))
	}
}

// EverClaimed reports that some region has had a worker.
func (m *Members) EverClaimed() bool { return slices.Max(m.revisions) != 0 }
