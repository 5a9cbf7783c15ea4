// Package integration has only tests: of Sightline in a game that has its own loop, world, transform and listeners.
package integration
