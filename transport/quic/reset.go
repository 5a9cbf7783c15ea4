//go:build !js

package quic

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"

	quicgo "github.com/quic-go/quic-go"
)

// ResetSecret is a lasting secret by which a restarted listener tells its former clients at once that their connections
// are gone. By default it is the certificate's private key. Give one if that changes at each start, or cannot be read.
func ResetSecret(secret []byte) Option { return func(s *settings) { s.resetSecret = secret } }

// resetKey is the same after a restart. It differs between listeners that share a certificate, or one of them could be
// made to reset another's connections (RFC 9000, section 21.11).
func (s settings) resetKey(config *tls.Config, address net.Addr) *quicgo.StatelessResetKey {
	secret := s.resetSecret
	if len(secret) == 0 {
		secret = privateKeyOf(config, address)
	}
	if len(secret) == 0 {
		secret = []byte(rand.Text())
	}
	host, _ := os.Hostname() // the empty name serves too
	mac := hmac.New(sha256.New, secret)
	fmt.Fprintf(mac, "sightline stateless reset %q %v", host, address)
	return (*quicgo.StatelessResetKey)(mac.Sum(nil))
}

// privateKeyOf returns the key that a client who names no server would meet, or nil.
func privateKeyOf(config *tls.Config, address net.Addr) (key []byte) {
	defer func() { _ = recover() }() // the game's callbacks may count on a real client
	hello := &tls.ClientHelloInfo{Conn: addressOnly{address: address}, SupportedVersions: []uint16{tls.VersionTLS13}}
	if len(config.Certificates) == 0 && config.GetConfigForClient != nil {
		if chosen, err := config.GetConfigForClient(hello); err == nil && chosen != nil {
			config = chosen
		}
	}
	var certificate *tls.Certificate
	if len(config.Certificates) > 0 {
		certificate = &config.Certificates[0]
	} else if config.GetCertificate != nil {
		certificate, _ = config.GetCertificate(hello) // it is nil after an error
	}
	if certificate != nil {
		key, _ = x509.MarshalPKCS8PrivateKey(certificate.PrivateKey) // it is nil for a key in hardware
	}
	return key
}

// addressOnly is as much of a connection as QUIC gives to TLS's callbacks.
type addressOnly struct {
	net.Conn
	address net.Addr
}

func (c addressOnly) LocalAddr() net.Addr  { return c.address }
func (c addressOnly) RemoteAddr() net.Addr { return c.address }
