package inspect

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// isLocal also checks the host that was asked for, since any site can point a name of its own at loopback.
func isLocal(r *http.Request) bool {
	proxied := r.Header.Get("Forwarded")+r.Header.Get("X-Forwarded-For")+r.Header.Get("X-Real-IP") != ""
	return !proxied && isLoopback(withoutPort(r.RemoteAddr)) && isLoopback(withoutPort(r.Host))
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

func namesOneOf(r *http.Request, hosts []string) bool {
	asked := withoutPort(r.Host)
	return slices.ContainsFunc(hosts, func(host string) bool { return strings.EqualFold(host, asked) })
}

func withoutPort(address string) string { return (&url.URL{Host: address}).Hostname() }

// isCrossOrigin applies to a GET the test that net/http keeps for the methods that write.
func isCrossOrigin(r *http.Request) bool {
	asWrite := *r
	asWrite.Method = http.MethodPost
	return new(http.CrossOriginProtection).Check(&asWrite) != nil
}
