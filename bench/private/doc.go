// Package private measures audiences, stored values and events. docs/private-state.md has the figures.
package private
