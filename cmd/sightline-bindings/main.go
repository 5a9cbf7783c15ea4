// Command sightline-bindings builds a game's client for TypeScript, C# or C, with bindings that have the game's own types.
// It is given the game's main package, which calls bindings.Export. docs/other-languages.md is the manual.
//
//	//go:generate go run github.com/sightline/sightline/cmd/sightline-bindings -ts ../page/client
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
)

type config struct {
	main, namespace string
	// These are folders, or empty.
	typeScript, cSharp, c string
}

func main() {
	var c config
	flag.StringVar(&c.typeScript, "ts", "", "write the TypeScript bindings and client.wasm to this `folder`")
	flag.StringVar(&c.cSharp, "cs", "", "write the C# bindings and the C library to this `folder`")
	flag.StringVar(&c.c, "c", "", "write the C headers and the C library to this `folder`")
	flag.StringVar(&c.namespace, "namespace", "Netcode", "the `name` of the namespace for the game's types in C#")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: sightline-bindings [flags] [the main package that calls bindings.Export, by default .]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 || c.typeScript+c.cSharp+c.c == "" {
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
	if c.typeScript != "" {
		err = buildTypeScript(game, c)
	}
	if c.cSharp != "" && err == nil {
		err = buildCSharp(game, c)
	}
	if c.c != "" && err == nil {
		err = buildC(game, c)
	}
	return err
}
