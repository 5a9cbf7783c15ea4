package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/spatial"
)

const (
	defaultName       = "sightline"
	defaultCheckpoint = time.Second
	defaultSlack      = 1
	shortestLease     = 200 * time.Millisecond
	maxRegions        = 1 << grid.RegionBits
)

// Config is the same on every node of a cluster. Schema and Grid are required.
type Config struct {
	Schema *sightline.Schema
	// Options are given to each node's server.
	Options []sightline.ServerOption
	// Setup adds the game's systems, rules, callbacks and fixed walls to each node's server. It must spawn nothing.
	Setup func(*sightline.Server) error
	// Populate is called once in the life of a cluster for each region, on its first worker. What it spawns outside
	// the region is handed over.
	Populate func(*sightline.Sim, Region)

	Grid Grid
	// Band is how far around its entities a worker has ghosts: at least the longest Reach of any rule. By default it
	// is a quarter of a region. An entity is handed over when it is a quarter of the band past a border.
	Band float64
	// Carry are the unregistered components and stored types that go with an entity in handovers and checkpoints, but
	// not to ghosts. Leave are those that may be lost.
	Carry, Leave []reflect.Type
	// Volatile are the registered or carried types that change in most ticks, and that a crash may take back to the last
	// checkpoint, as it may the transform. Any other change is logged before another node or a client hears of it.
	Volatile []reflect.Type

	// URL is that of NATS, or several with commas between. A Local without one embeds a server.
	URL string
	// NATS has the credentials and TLS settings.
	NATS []nats.Option
	// Name keeps clusters on one NATS apart. It prefixes every subject, stream and bucket, and is "sightline" by default.
	Name string
	// Replicas is how many NATS servers keep each lease and checkpoint. It is 1 by default.
	Replicas int

	// Lease is the silence after which a node counts as dead, and Checkpoint the time between a region's checkpoints.
	// They are 3 s and 1 s by default.
	Lease, Checkpoint time.Duration
	// Slack is how many ticks a worker has to simulate a tick and get it to the gateways, 1 by default. Clients predict
	// 2×Slack+1 ticks further ahead than with one server.
	Slack int

	// local is set by a Local, whose nodes tick in step, and whose NATS keeps all in memory.
	local bool
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// withDefaults also checks the result.
func (c Config) withDefaults() (Config, error) {
	c.Name, c.Band, c.Replicas = cmp.Or(c.Name, defaultName), cmp.Or(c.Band, c.Grid.Size/4), cmp.Or(c.Replicas, 1)
	c.Lease, c.Checkpoint, c.Slack = cmp.Or(c.Lease, node.DefaultLease), cmp.Or(c.Checkpoint, defaultCheckpoint), cmp.Or(c.Slack, defaultSlack)
	errs := []error{codec.CheckMachine()}
	require := func(valid bool, field string, value any, wanted string) {
		if !valid {
			errs = append(errs, fmt.Errorf("cluster: %s is %v, but must be %s", field, value, wanted))
		}
	}
	g := c.Grid
	require(validName.MatchString(c.Name), "Name", fmt.Sprintf("%q", c.Name), "up to 64 letters, digits, hyphens and underscores")
	require(spatial.ValidRadius(g.Size) && g.Size > 0 && (spatial.Point{X: g.X, Y: g.Y}).Finite(),
		"the Grid", fmt.Sprintf("%+v", g), "finite, with a Size above 0")
	require(min(g.Columns, g.Rows) >= 1 && max(g.Columns, g.Rows) <= maxRegions && g.Columns*g.Rows <= maxRegions,
		"the Grid", fmt.Sprint(g.Columns, " by ", g.Rows), fmt.Sprint("from 1 to ", maxRegions, " regions"))
	require(spatial.ValidRadius(c.Band), "Band", c.Band, "finite and not negative")
	require(c.Replicas >= 1 && c.Replicas <= 5, "Replicas", c.Replicas, "from 1 to 5")
	require(c.Lease >= shortestLease, "Lease", c.Lease, fmt.Sprint("at least ", shortestLease))
	require(c.Checkpoint > 0, "Checkpoint", c.Checkpoint, "above 0")
	require(c.Slack >= 1 && c.Slack <= node.MaxSlack, "Slack", c.Slack, fmt.Sprint("from 1 to ", node.MaxSlack))
	return c, errors.Join(errs...)
}

// forNode takes a config that has its defaults.
func (c *Config) forNode() node.Config {
	return node.Config{
		Schema: c.Schema, Options: c.Options, Setup: c.Setup, Grid: grid.Grid(c.Grid), Band: c.Band, Carry: c.Carry, Leave: c.Leave,
		Volatile: c.Volatile,
		Store:    store.Config{Name: c.Name, URL: c.URL, Options: c.NATS, Replicas: c.Replicas, Memory: c.local && c.URL == "", Lease: c.Lease},
		Slack:    uint64(c.Slack),
	}
}
