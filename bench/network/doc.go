// Package network measures ticks under a budget, and many players joining at once.
package network
