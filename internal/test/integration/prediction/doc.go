// Package prediction has only tests, of inputs, rollback and drawing as a game uses them.
package prediction
