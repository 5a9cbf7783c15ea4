// Package sight has only tests, of sight, memories and explanations as a game uses them.
package sight
