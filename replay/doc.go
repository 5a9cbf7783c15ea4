// Package replay records a match, and plays it in an ordinary client: the whole world, or exactly what one player was
// allowed to know.
//
//   - [Record] writes a match to a file. [Open] reads one, and [File.Play] plays it.
//   - [File.Export] writes one player's view as a file that holds nothing else.
//   - [Keep] has the last seconds in memory, for a kill-cam ([History.Clip]) or a delayed broadcast ([History.Delayed]).
//
// A recording of a match has every secret of that match. docs/replays.md is the manual.
package replay
