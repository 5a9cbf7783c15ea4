package node

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sightline/sightline/cluster/internal/store"
)

func TestTicksGoOnWhenTheServersClockStepsBack(t *testing.T) {
	start := time.Now()
	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
	renew := func(c *Clock, sent, stamped, heard int) bool {
		return c.observe(store.Change{At: at(stamped), Heard: at(heard)}, at(sent))
	}
	first, second, newcomer := &Clock{}, &Clock{}, &Clock{}
	renew(first, 0, 0, 0)
	renew(second, 0, 0, 0)
	assert.False(t, renew(first, 1, 1, 6), "news that is late is no step")
	assert.True(t, renew(first, 7, 3, 7))

	stored := store.Change{Value: strconv.AppendInt(nil, int64(first.lead), 10), Heard: at(8)}
	second.followLead(stored)
	newcomer.followLead(stored)
	renew(second, 5, 5, 8)
	assert.WithinDuration(t, at(10), second.serverTime(at(10)).Add(second.lead), 5*time.Millisecond)
	renew(second, 9, 5, 9)
	renew(newcomer, 9, 5, 9)
	for _, c := range []*Clock{first, second, newcomer} {
		assert.WithinDuration(t, at(10), c.serverTime(at(10)).Add(c.lead), 5*time.Millisecond)
	}
}

func TestALeaseCountsFromWhenItWasFirstHeardOf(t *testing.T) {
	now, m := time.Now(), newMembers(false, 1, nil)
	renewal := store.Change{Value: []byte(store.Serving), Revision: 1, At: now.Add(-time.Hour), Heard: now}
	m.followLease(2, renewal)
	m.expire(now.Add(-time.Second))
	assert.True(t, m.Alive(2))
	renewal.Heard = now.Add(time.Minute)
	m.followLease(2, renewal)
	m.expire(now.Add(time.Second))
	assert.False(t, m.Alive(2))
}
