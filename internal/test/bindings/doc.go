// Package bindings tests the clients in TypeScript and C# against real servers. Their programs are in testdata.
//
// Tests that lack a tool are skipped. With SIGHTLINE_BINDINGS=1 they fail, and the slow ones run too.
package bindings
