// Package cluster measures a cluster's workers and gateways. docs/cluster.md has the figures.
package cluster
