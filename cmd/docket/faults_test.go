package main

import (
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"docket/internal/fixture"
)

// This file holds the faults that tests cause: frozen processes and silent connections.

// family returns a process and all its descendants, parents first.
func family(root int) []int {
	children := make(map[int][]int)
	listing := fixture.Must(exec.CommandContext(ctx, "ps", "-A", "-o", "pid=", "-o", "ppid=").Output())
	for line := range strings.Lines(string(listing)) {
		var pid, parent int
		fixture.Must(fmt.Sscan(line, &pid, &parent))
		children[parent] = append(children[parent], pid)
	}
	all := []int{root}
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i]]...)
	}
	return all
}

// freeze stops a process and all its descendants until thaw is called or the test ends.
func freeze(t *testing.T, root int) (thaw func()) {
	t.Helper()
	fixture.True(t, root > 1, "there is a process to freeze")
	frozen := make(map[int]bool)
	// The list is read again, because a process may have forked before it was stopped.
	for before := -1; len(frozen) > before; {
		before = len(frozen)
		for _, pid := range family(root) {
			frozen[pid] = true
			_ = syscall.Kill(pid, syscall.SIGSTOP)
		}
	}
	thaw = sync.OnceFunc(func() {
		for pid := range frozen {
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	})
	t.Cleanup(thaw)
	return thaw
}

// relay passes TCP connections on to a database.
type relay struct {
	url string
	// generation counts the failovers. A connection from an earlier one stays open and passes nothing.
	generation atomic.Int64
}

func newRelay(t *testing.T, url string) *relay {
	database := fixture.Must(pgx.ParseConfig(url))
	socket := filepath.Join(database.Host, fmt.Sprint(".s.PGSQL.", database.Port))
	listener := fixture.Must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	r := &relay{url: fmt.Sprintf("postgres://docket@%s/%s?sslmode=disable", listener.Addr(), database.Database)}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := new(net.Dialer).DialContext(ctx, "unix", socket)
			if err != nil {
				_ = client.Close()
				continue
			}
			generation := r.generation.Load()
			go r.pass(generation, client, server)
			go r.pass(generation, server, client)
		}
	}()
	return r
}

func (r *relay) failOver() { r.generation.Add(1) }

func (r *relay) pass(generation int64, from io.Reader, to io.WriteCloser) {
	defer func() { _ = to.Close() }()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if r.generation.Load() == generation {
			_, _ = to.Write(buffer[:n])
		}
	}
}
