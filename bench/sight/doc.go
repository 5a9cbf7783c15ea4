// Package sight times team sight, walls and look-ahead, each beside a plain uniform grid that gives the same answer.
package sight
