// Package clib exports the flat interface from a C library. It is the only package that uses cgo, and is empty
// without the build tag sightline_c.
package clib
