package inspect

import (
	"crypto/sha256"
	"embed"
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
	//go:embed page/*.js
	scripts embed.FS
)

// page is one document, so that it needs no path of its own. Its policy lets nothing else load or run.
var page = sync.OnceValues(func() (document, policy string) {
	asParsed := strings.NewReplacer("\r\n", "\n") // a browser hashes the text with its line ends changed
	css, script := asParsed.Replace(style), asParsed.Replace(joinScripts())
	document = strings.NewReplacer("/* style */", css, "/* script */", script).Replace(markup)
	return document, fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; connect-src 'self'; img-src data:; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'", digest(css), digest(script))
})

// joinScripts puts each after those that it uses.
func joinScripts() string {
	var all strings.Builder
	for _, name := range []string{"dom", "marks", "gestures", "map", "chart", "entity", "legend", "tables", "main"} {
		script, _ := scripts.ReadFile("page/" + name + ".js") // they are embedded
		all.Write(script)
	}
	return all.String()
}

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
