package inspect

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP"}

// IsLocal is the inspector's default guard, for a game's own pages that show as much. It reports that a request comes
// from loopback, shows no sign of a proxy, and names a loopback host, since any site can point a name of its own there.
//
// It cannot tell a browser from a proxy or a tunnel on this machine that leaves no sign, so give such pages a port that
// nothing forwards to.
func IsLocal(r *http.Request) bool {
	proxied := !r.ProtoAtLeast(1, 1) || // no browser speaks 1.0, but a proxy that adds no header may
		slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header.Get(name) != "" })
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
