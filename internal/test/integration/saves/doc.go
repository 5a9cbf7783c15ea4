// Package saves tests saves as a game uses them.
package saves
