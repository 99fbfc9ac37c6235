package main

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"docket/internal/fixture"
)

func TestAnInterruptedHTTPRunWaitsAndIsSentAgain(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			keys, statuses := make(chan string, 10), make(chan int, 10)
			service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				keys <- r.Header.Get("Idempotency-Key")
				select {
				case status := <-statuses:
					w.WriteHeader(status)
				case <-r.Context().Done():
				}
			}))
			t.Cleanup(service.Close)
			w := fixture.New(t)
			w.Issue(w.Agent("service", "http", config{"url": service.URL}.String()), "x")
			worker := startWorker(t, w.URL)
			first := <-keys
			_ = worker.end(signal)

			startWorker(t, w.URL)
			w.Await("true", "SELECT interrupted AND outcome IS NULL AND lease_expires_at = deadline_at FROM runs")
			fixture.Contains(t, w.Text("SELECT error FROM runs"), "may still be at work")
			fixture.Equal(t, len(keys), 0)

			statuses <- http.StatusInternalServerError
			statuses <- http.StatusOK
			w.Exec("UPDATE runs SET lease_expires_at = clock()")
			w.Await("handed_back 1, failed 1, succeeded 2", "SELECT outcome || ' ' || attempt FROM runs ORDER BY started_at")
			resent, retried := <-keys, <-keys
			fixture.Equal(t, resent, first)
			fixture.True(t, retried != first, "a retry after a failure has a new key")
		})
	}
}

func TestAnInterruptedHTTPRunWaitsTwiceTheLongestRecentOne(t *testing.T) {
	t.Parallel()
	arrived := make(chan struct{})
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		close(arrived)
		<-r.Context().Done()
	}))
	t.Cleanup(service.Close)
	w := fixture.New(t)
	agent := w.Agent("service", "http", config{"url": service.URL}.String())
	w.Issue(agent, "took five minutes")
	w.End("succeeded", w.Claim(1)...)
	w.Exec("UPDATE runs SET started_at = finished_at - interval '5 minutes'")

	w.Issue(agent, "interrupted")
	worker := startWorker(t, w.URL)
	<-arrived
	fixture.Check(t, worker.end(syscall.SIGTERM))
	w.Expect("10", "SELECT round(extract(epoch FROM lease_expires_at - clock()) / 60) FROM runs WHERE interrupted")
}

func TestAnHTTPAgentOverTLS(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "darwin" {
		return // it takes its authorities from the keychain, and not from SSL_CERT_FILE
	}
	service := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Proto) }))
	service.EnableHTTP2 = true
	service.StartTLS()
	t.Cleanup(service.Close)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	fixture.Check(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: service.Certificate().Raw}), 0o644))

	w := fixture.New(t)
	w.Issue(w.Agent("service", "http", config{"url": service.URL}.String()), "x")
	worker := command("worker", "--database-url", w.URL)
	worker.Env = append(worker.Env, "SSL_CERT_FILE="+authority)
	launch(t, worker)
	w.Await("done", "SELECT status FROM issues")
	w.Expect("HTTP/2.0", "SELECT text FROM run_output")
}
