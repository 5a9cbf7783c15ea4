// Command sightline-bindings builds a game's client for TypeScript, C# or C, with bindings that have the game's own types.
// It is given the game's main package, which calls bindings.Export. docs/other-languages.md is the manual.
//
//	//go:generate go run github.com/sightline/sightline/cmd/sightline-bindings -ts ../page/client
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
)

type config struct {
	main       string
	typeScript string
}

func main() {
	var c config
	flag.StringVar(&c.typeScript, "ts", "", "write the TypeScript bindings and client.wasm to this `folder`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: sightline-bindings [flags] [the main package that calls bindings.Export, by default .]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 || c.typeScript == "" {
		flag.Usage()
		os.Exit(2)
	}
	c.main = cmp.Or(flag.Arg(0), ".")
	if err := run(c); err != nil {
		fmt.Fprintln(os.Stderr, "sightline-bindings:", err)
		os.Exit(1)
	}
}

func run(c config) error {
	game, err := describe(c.main)
	if err != nil {
		return err
	}
	return errors.Join(buildTypeScript(game, c))
}
