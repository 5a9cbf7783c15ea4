// Package ws carries Sightline over WebSocket. Dialer also works in a browser, built with GOOS=js GOARCH=wasm.
//
// Each packet is one binary message. The side that closes first sends one text message, "closed CODE REASON",
// because a close frame holds only 123 bytes. Reasons are cut to 512 bytes. Any other text, or an empty message,
// closes the connection with BadPacket, and an oversized message with OverLimit.
//
// Close works in the background for up to 2 seconds. A server's Shutdown and a client's Close wait for that.
package ws
