// Package devcert makes a certificate for local development, and lets a client trust that one alone.
// A server on the internet needs one from a certificate authority instead.
package devcert

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"fmt"
	"net"
	"strings"
	"time"
)

const (
	// Browsers accept a certificate by hash only if it is valid for at most 14 days and has an ECDSA P-256 key.
	lifetime  = 13 * 24 * time.Hour
	clockSkew = time.Hour
)

// Certificate is a self-signed certificate for localhost that lasts 13 days. Its key is only ever in memory.
type Certificate struct {
	// TLS is for the server.
	TLS *tls.Config
	// Hash is for clients: the certificate's SHA-256 in hexadecimal. It is no secret.
	Hash string
}

// New makes a certificate with a new key.
func New() (Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Certificate{}, fmt.Errorf("devcert: making a key: %w", err)
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Sightline development"},
		NotBefore:   now.Add(-clockSkew),
		NotAfter:    now.Add(lifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return Certificate{}, fmt.Errorf("devcert: signing: %w", err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	return Certificate{TLS: config, Hash: hashOf(der)}, nil
}

// Trust returns a client's configuration that accepts only the certificate with this hash, under any host name.
func Trust(hash string) *tls.Config {
	return &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection takes the place of the authorities
		VerifyConnection: func(state tls.ConnectionState) error {
			certificate := state.PeerCertificates[0]
			if got := hashOf(certificate.Raw); !strings.EqualFold(got, hash) {
				return fmt.Errorf("devcert: the server's certificate has hash %s, not %q", got, hash)
			}
			if time.Now().After(certificate.NotAfter) {
				return fmt.Errorf("devcert: the server's certificate expired on %v", certificate.NotAfter)
			}
			return nil
		},
	}
}

func hashOf(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:])
}
