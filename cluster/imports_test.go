package cluster_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheRootPackageLinksNoNATS(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "..").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "internal/engine")
	require.NotContains(t, string(out), "nats")
}
