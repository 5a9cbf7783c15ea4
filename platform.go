//go:build !sightline_bindings

package sightline

import "crypto/rand"

var defaultTokenSource = rand.Reader

func defaultReport(log *eventLog) func(error) { return log.Report }
