// Package modeltest plays seeded random games on random schemas, over faulty links, and compares every client with a
// naive model of the rules. It holds only tests.
//
// SIGHTLINE_SEEDS=200 plays that many games of each size, and SIGHTLINE_FIRST_SEED says where to start.
package modeltest
