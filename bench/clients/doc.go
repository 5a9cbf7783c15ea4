// Package clients times the clients in TypeScript and C#, whose programs are in testdata.
package clients
