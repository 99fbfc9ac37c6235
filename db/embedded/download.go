package embedded

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// download fetches a pinned build into the data folder, unless it is there, and returns its bin folder.
func download(ctx context.Context, f folder, version embeddedpostgres.PostgresVersion) (string, error) {
	cache := f.path("binaries")
	watched := watchedTransport{base: http.DefaultTransport, progress: os.Stderr, longestStall: time.Minute}
	provider := embeddedpostgres.DownloadProvider{CacheDir: cache, Client: &http.Client{Transport: watched}}
	installation, err := provider.Acquire(ctx, embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	// The folder's lock already keeps the files in place.
	if err := installation.Release(); err != nil {
		return "", err
	}
	// The library unpacks for its own user alone, and the server's account may be another.
	return filepath.Join(installation.Dir, "bin"), exec.CommandContext(ctx, "chmod", "-R", "a+rX", cache).Run()
}

// watchedTransport reports a download's progress, and gives up only when nothing has arrived for a while.
type watchedTransport struct {
	base         http.RoundTripper
	progress     io.Writer
	longestStall time.Duration
}

func (t watchedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	stalled := time.AfterFunc(t.longestStall, func() { cancel(fmt.Errorf("nothing arrived for %s", t.longestStall)) })
	response, err := t.base.RoundTrip(request.WithContext(ctx))
	if err != nil {
		stalled.Stop()
		return nil, err
	}
	body := &watchedBody{ReadCloser: response.Body, transport: t, stalled: stalled}
	if response.StatusCode == http.StatusOK {
		body.size = response.ContentLength
		_, _ = fmt.Fprintln(t.progress, "No PostgreSQL is installed, so Docket is downloading one.")
	}
	response.Body = body
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	transport  watchedTransport
	stalled    *time.Timer
	read, size int64
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.stalled.Reset(b.transport.longestStall)
	before := b.read
	b.read += int64(n)
	if b.size > 0 && 10*b.read/b.size > 10*before/b.size {
		_, _ = fmt.Fprintf(b.transport.progress, "%d%% of %.0f MB\n", 10*b.read/b.size*10, float64(b.size)/(1<<20))
	}
	return n, err
}

func (b *watchedBody) Close() error {
	b.stalled.Stop()
	return b.ReadCloser.Close()
}
