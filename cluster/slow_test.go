package cluster

import (
	"os"
	"testing"
)

func needTime(t *testing.T) {
	if os.Getenv("SIGHTLINE_SLOW") != "1" {
		t.Skip("this test waits for real timeouts, and runs with SIGHTLINE_SLOW=1")
	}
}
