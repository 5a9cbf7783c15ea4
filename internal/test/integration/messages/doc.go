// Package messages has only tests, of events and commands as a game uses them.
package messages
