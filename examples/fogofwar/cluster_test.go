package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMatchOnAClusterHasNoMismatches(t *testing.T) {
	t.Parallel()
	out := headless(t, "-workers 3 -ticks 600 -players 6 -entities 120")
	for _, count := range []string{"handovers", "confirmed", "remembered"} {
		assert.Regexp(t, `[ (][1-9]\d* `+count, out)
	}
}

func TestClusterFlagsThatDoNotGoTogether(t *testing.T) {
	for arguments, want := range map[string]string{
		"-workers 17":                     "-workers must be from 0 to 16",
		"-role worker":                    "need each other",
		"-nats nats://127.0.0.1:1":        "need each other",
		"-role boss":                      "-role must be",
		"-role nats -workers 2":           "give one of them",
		"-role nats -headless":            "-headless checks a cluster only",
		"-workers 2 -connect 127.0.0.1:1": "runs only bots",
	} {
		_, err := parseOptions(strings.Fields(arguments), io.Discard)
		assert.ErrorContains(t, err, want, arguments)
	}
}
