package devcert_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/tls"
	"crypto/x509"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/transport/devcert"
)

const twoWeeks = 14 * 24 * time.Hour

func newLeaf(t *testing.T) (leaf *x509.Certificate, hash string) {
	certificate, err := devcert.New()
	require.NoError(t, err)
	leaf, err = x509.ParseCertificate(certificate.TLS.Certificates[0].Certificate[0])
	require.NoError(t, err)
	return leaf, certificate.Hash
}

func TestItMeetsTheRulesOfBrowsers(t *testing.T) {
	leaf, _ := newLeaf(t)
	assert.Less(t, leaf.NotAfter.Sub(leaf.NotBefore), twoWeeks)
	assert.Equal(t, elliptic.P256(), leaf.PublicKey.(*ecdsa.PublicKey).Curve)
}

func TestTrustEndsWithTheCertificate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leaf, hash := newLeaf(t)
		state := tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}}
		require.NoError(t, devcert.Trust(hash).VerifyConnection(state))
		time.Sleep(twoWeeks)
		assert.ErrorContains(t, devcert.Trust(hash).VerifyConnection(state), "expired")
	})
}
