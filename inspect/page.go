package inspect

import (
	"crypto/sha256"
	_ "embed" // for the page
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

var (
	//go:embed page/page.html
	markup string
	//go:embed page/page.css
	style string
	//go:embed page/map.js
	mapScript string
	//go:embed page/chart.js
	chartScript string
	//go:embed page/entity.js
	entityScript string
	//go:embed page/main.js
	mainScript string
)

// page is one document, so that it needs no path of its own. Its policy lets nothing else load or run.
var page = sync.OnceValues(func() (document, policy string) {
	asParsed := strings.NewReplacer("\r\n", "\n") // a browser hashes the text with its line ends changed
	css, script := asParsed.Replace(style), asParsed.Replace(mapScript+chartScript+entityScript+mainScript)
	document = strings.NewReplacer("/* style */", css, "/* script */", script).Replace(markup)
	return document, fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; connect-src 'self'; img-src data:; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'", digest(css), digest(script))
})

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func servePage(w http.ResponseWriter) {
	document, policy := page()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	_, _ = io.WriteString(w, document) // it fails only if the browser has gone
}
