// Package quic carries Sightline in QUIC datagrams, where a lost packet holds up no other. Programs use Listen and
// Dialer. Browsers use ListenWebTransport and WebTransportDialer, which also builds with GOOS=js GOARCH=wasm.
//
// Each packet is one datagram. An empty one closes the connection with BadPacket, and an oversized one with OverLimit.
// A client that leaves gives its last packets a round trip's head start. A reason for closing is cut to 512 bytes.
package quic
