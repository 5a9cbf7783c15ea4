package cluster

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/transport/devcert"
)

// The permissions are those that docs/cluster.md lists.
func TestAClusterRunsWithCredentialsAndTLS(t *testing.T) {
	certificate, err := devcert.New()
	require.NoError(t, err)
	allow := func(subjects ...string) *server.SubjectPermission { return &server.SubjectPermission{Allow: subjects} }
	user := &server.User{Username: "node", Password: "a test's own", Permissions: &server.Permissions{
		Publish:   allow("sightline.>", "$KV.sightline-state.>", "$KV.sightline-leases.>", "$JS.>"),
		Subscribe: allow("sightline.node.*", "_INBOX.>"),
	}}
	secured, err := embed(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, TLSConfig: certificate.TLS, TLSTimeout: 60, AuthTimeout: 60, Users: []*server.User{user}})
	require.NoError(t, err)
	t.Cleanup(secured.Close)

	config := gameConfig(2)
	config.URL, config.NATS = secured.URL(), []nats.Option{nats.Secure(devcert.Trust(certificate.Hash)), nats.Timeout(localPatience)}
	_, err = NewWorker(t.Context(), config)
	require.ErrorContains(t, err, "Authorization Violation")

	config.NATS = append(config.NATS, nats.UserInfo(user.Username, user.Password))
	rig := newRig(t, config, 2, 1)
	c := rig.join(0)
	spawnWalker(rig.Workers[0].Server.Sim, 1, 9, 1)
	rig.step(5)
	require.NotZero(t, rig.handovers())
	require.NotZero(t, tagged(c, 1))
}
