// Package wasm hands the flat interface to the TypeScript runtime that started the module.
package wasm
