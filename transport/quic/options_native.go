//go:build !js

package quic

import (
	"crypto/tls"

	quicgo "github.com/quic-go/quic-go"

	"github.com/sightline/sightline/transport/devcert"
)

const (
	// protocol is the name by which TLS tells plain QUIC connections to Sightline from others.
	protocol = "sightline"
	// streamWindow bounds what a peer can make us buffer. Streams carry only HTTP/3's headers and settings.
	streamWindow = 16 << 10
	// http3ControlStreams is the control stream and QPACK's two.
	http3ControlStreams = 3
	noStreams           = -1
	// leastPacketSize fits every path that QUIC allows, and still holds a transport.MaxPacket.
	leastPacketSize = 1200
)

type platformSettings struct {
	origins       []string
	tls           *tls.Config
	maxHandshakes int
	resetSecret   []byte
}

// AllowOrigins lets pages from other origins connect to ListenWebTransport. By default only pages from its own host and
// port can. A pattern is a host or an origin in the syntax of path.Match: "localhost:*", "https://*.example.com".
//
// The check keeps other sites from using a visitor's browser. It is no authentication: programs can send any origin.
func AllowOrigins(patterns ...string) Option {
	return func(s *settings) { s.origins = append(s.origins, patterns...) }
}

// TLS is the configuration with which a dialer checks the server. The default trusts the system's authorities.
// It does not exist in a browser.
func TLS(config *tls.Config) Option { return func(s *settings) { s.tls = config } }

// MaxHandshakes is how many connections a listener lets be on their way in at once. It refuses more, and
// any from a network that already has as many as are free.
// The default, which also stands in for zero or less, is 1,024.
func MaxHandshakes(count int) Option { return func(s *settings) { s.maxHandshakes = count } }

func (s settings) clientTLS(protocol string) *tls.Config {
	switch {
	case s.trustedHash != "":
		return withProtocol(devcert.Trust(s.trustedHash), protocol)
	case s.tls != nil:
		return withProtocol(s.tls, protocol)
	}
	return withProtocol(&tls.Config{}, protocol)
}

func withProtocol(config *tls.Config, protocol string) *tls.Config {
	config = config.Clone()
	config.NextProtos = []string{protocol}
	if choose := config.GetConfigForClient; choose != nil {
		config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			chosen, err := choose(hello)
			if chosen == nil || err != nil {
				return nil, err
			}
			return withProtocol(chosen, protocol), nil
		}
	}
	return config
}

func (s settings) plainConfig() *quicgo.Config {
	return &quicgo.Config{
		InitialPacketSize:              leastPacketSize,
		EnableDatagrams:                true,
		HandshakeIdleTimeout:           s.timeout / 2, // the whole handshake may take twice this
		MaxIdleTimeout:                 s.timeout,
		KeepAlivePeriod:                s.timeout / 3,
		MaxIncomingStreams:             noStreams,
		MaxIncomingUniStreams:          noStreams,
		InitialStreamReceiveWindow:     streamWindow,
		MaxStreamReceiveWindow:         streamWindow,
		InitialConnectionReceiveWindow: 2 * streamWindow,
		MaxConnectionReceiveWindow:     2 * streamWindow,
	}
}

func (s settings) webConfig() *quicgo.Config {
	config := s.plainConfig()
	config.MaxIncomingUniStreams = http3ControlStreams
	config.EnableStreamResetPartialDelivery = true
	config.RequireStreamCreditRelease = true
	return config
}
