// Package life is one of the parts of a game that chose the same type name.
package life

// Pool is a component and an event.
type Pool struct{ Points int32 }
