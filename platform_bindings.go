//go:build sightline_bindings

package sightline

import (
	"errors"
	"fmt"
	"os"
)

// sightline-bindings builds a page's client with this file, which keeps crypto/rand, log/slog and encoding/json out of the
// download. Such a program has no server, and its faults go to the page.

var defaultTokenSource = noRandom{}

type noRandom struct{}

func (noRandom) Read([]byte) (int, error) {
	return 0, errors.New("a server in a page's client needs the option TokenSource")
}

func defaultReport(*eventLog) func(error) {
	return func(fault error) { fmt.Fprintln(os.Stderr, "sightline fault:", fault) }
}
