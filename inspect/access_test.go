package inspect

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWhoIsAnswered(t *testing.T) {
	y := newYard(t)
	y.run(t, time.Millisecond)
	handler := Handler(y.Server, AllowHosts("Admin.example"))
	const elsewhere = "192.0.2.1:50000"
	for name, c := range map[string]struct {
		change func(*http.Request)
		want   int
	}{
		"localhost":        {func(*http.Request) {}, http.StatusOK},
		"IPv6 loopback":    {func(r *http.Request) { r.Host, r.RemoteAddr = "[::1]:80", "[::1]:50000" }, http.StatusOK},
		"its own page":     {func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-origin") }, http.StatusOK},
		"an allowed host":  {func(r *http.Request) { r.Host, r.RemoteAddr = "admin.example:443", elsewhere }, http.StatusOK},
		"another machine":  {func(r *http.Request) { r.RemoteAddr = elsewhere }, http.StatusForbidden},
		"through a proxy":  {func(r *http.Request) { r.Header.Set("X-Forwarded-For", "192.0.2.1") }, http.StatusForbidden},
		"a silent proxy":   {func(r *http.Request) { r.Proto, r.ProtoMinor = "HTTP/1.0", 0 }, http.StatusForbidden},
		"a named proxy":    {func(r *http.Request) { r.Header.Set("Via", "1.1 edge") }, http.StatusForbidden},
		"a rebound name":   {func(r *http.Request) { r.Host = "localhost.other.example:8080" }, http.StatusForbidden},
		"another site":     {func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") }, http.StatusForbidden},
		"another port":     {func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") }, http.StatusForbidden},
		"an older browser": {func(r *http.Request) { r.Header.Set("Origin", "http://other.example") }, http.StatusForbidden},
		"a write":          {func(r *http.Request) { r.Method = http.MethodPost }, http.StatusMethodNotAllowed},
		"a file from another site": {func(r *http.Request) {
			r.Method, r.URL.RawQuery = http.MethodPost, "open"
			r.Header.Set("Sec-Fetch-Site", "cross-site")
		}, http.StatusForbidden},
		"a file that is no replay": {func(r *http.Request) { r.Method, r.URL.RawQuery = http.MethodPost, "open" }, http.StatusBadRequest},
		"a player of no kind":      {func(r *http.Request) { r.URL.RawQuery += "&player=-1" }, http.StatusBadRequest},
	} {
		r := localRequest("/?frame")
		c.change(r)
		w := answer(handler, r)
		assert.Equal(t, c.want, w.Code, name)
		assert.Equal(t, c.want == http.StatusOK, w.Header().Get("Content-Type") == "application/octet-stream", name)
	}
}

func TestThePageIsServedAtAnyPath(t *testing.T) {
	handler, mux := Handler(newYard(t).Server), http.NewServeMux()
	mux.Handle("/exact", handler)
	mux.Handle("/debug/sightline/", handler)
	mux.Handle("/stripped/", http.StripPrefix("/stripped/", handler))
	for _, path := range []string{"/exact", "/debug/sightline/", "/stripped/"} {
		w := answer(mux, localRequest(path))
		assert.Contains(t, w.Body.String(), "<title>Sightline inspector</title>", path)
		assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'", path)
	}
}
