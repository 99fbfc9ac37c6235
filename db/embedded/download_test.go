package embedded

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// fetch downloads ten megabytes, each of which takes the given time.
func fetch(t *testing.T, each time.Duration) (progress string, err error) {
	slow := roundTripper(func(r *http.Request) (*http.Response, error) {
		body, sender := io.Pipe()
		go func() {
			for range 10 {
				select {
				case <-time.After(each):
					_, _ = sender.Write(make([]byte, 1<<20))
				case <-r.Context().Done():
					_ = sender.CloseWithError(context.Cause(r.Context()))
					return
				}
			}
			_ = sender.Close()
		}()
		return &http.Response{StatusCode: http.StatusOK, ContentLength: 10 << 20, Body: body}, nil
	})
	var printed strings.Builder
	transport := watchedTransport{base: slow, progress: &printed, longestStall: time.Minute}
	response, _ := transport.RoundTrip(httptest.NewRequestWithContext(t.Context(), "GET", "/", nil))
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(io.Discard, response.Body)
	return printed.String(), err
}

func TestADownloadGoesOnUntilItStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		progress, err := fetch(t, 50*time.Second)
		if err != nil || !strings.Contains(progress, "\n10% of 10 MB\n") || !strings.HasSuffix(progress, "\n100% of 10 MB\n") {
			t.Fatalf("a slow download ended with %v, and printed:\n%s", err, progress)
		}
		if _, err := fetch(t, 2*time.Minute); err == nil || !strings.Contains(err.Error(), "nothing arrived for 1m") {
			t.Fatalf("a stalled download ended with %v", err)
		}
	})
}

func TestADownloadThatCannotRunHereSaysWhy(t *testing.T) {
	program := filepath.Join(t.TempDir(), "postgres")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho 'version GLIBC_2.36 not found' >&2; exit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	err := checkRuns(t.Context(), program, "18")
	for _, part := range []string{"needs glibc 2.36 or macOS 15", "GLIBC_2.36 not found", "install postgresql-18"} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("%q is missing from: %v", part, err)
		}
	}
}
