// Package doctest has only tests, which keep the README and the manual true to the code.
package doctest
