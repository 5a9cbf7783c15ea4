// Package bot holds a console bot in C#. Its only Go is the line that builds the bot's client, which needs a C compiler.
package bot

//go:generate go run github.com/sightline/sightline/cmd/sightline-bindings -cs client ../web
