// Package static holds the console's styles, scripts and icons, and serves
// them compressed under addresses that change with their content.
package static

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

//go:embed css js vendor icons.svg logo.svg
var files embed.FS

// asset is the files that match some patterns, joined in order.
type asset struct {
	url, contentType string
	plain, zipped    []byte
}

var assets = sync.OnceValue(func() map[string]asset {
	return map[string]asset{
		"app.css":   build("app.css", "text/css; charset=utf-8", "vendor/*.css", "css/*.css"),
		"app.js":    build("app.js", "text/javascript; charset=utf-8", "vendor/*.js", "js/*.js"),
		"icons.svg": build("icons.svg", "image/svg+xml", "icons.svg"),
		"logo.svg":  build("logo.svg", "image/svg+xml", "logo.svg"),
	}
})

func build(name, contentType string, patterns ...string) asset {
	var plain, zipped bytes.Buffer
	for _, pattern := range patterns {
		paths, _ := fs.Glob(files, pattern)
		for _, path := range paths {
			content, _ := files.ReadFile(path)
			plain.Write(append(content, '\n'))
		}
	}
	writer := gzip.NewWriter(&zipped)
	_, _ = writer.Write(plain.Bytes()) // a buffer takes everything
	_ = writer.Close()
	return asset{fmt.Sprintf("/static/%.6x/%s", sha256.Sum256(plain.Bytes()), name), contentType, plain.Bytes(), zipped.Bytes()}
}

// URL returns the address of an asset.
func URL(name string) string { return assets()[name].url }

// Serve answers a request for an asset.
func Serve(w http.ResponseWriter, r *http.Request) {
	found, ok := assets()[r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", found.contentType)
	w.Header().Set("Vary", "Accept-Encoding")
	if r.URL.Path == found.url {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	body := found.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		body = found.zipped
	}
	_, _ = w.Write(body)
}
