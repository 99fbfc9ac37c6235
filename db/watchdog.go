package db

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrSilent ends the transactions that were waiting on a database that had stopped answering.
var ErrSilent = errors.New("the database stopped answering")

// longestSilence is how long the database may leave a ping unanswered.
const longestSilence = 5 * time.Second

// watchdog notices when connections go silent without closing, as they do when
// PostgreSQL hangs or fails over. A slow statement looks the same from outside,
// so it pings on a connection of its own, where an answer is always quick. If
// none comes, it closes every connection. Whoever was waiting gets an error,
// and the next statement connects afresh.
type watchdog struct {
	stop func()

	mu      sync.Mutex
	sockets map[*watchedSocket]bool
	// epoch ends when the connections are closed, and a new one begins.
	epoch    context.Context
	endEpoch context.CancelFunc
}

// startWatchdog watches the connections that config makes from now on.
func startWatchdog(config *pgx.ConnConfig) *watchdog {
	w := &watchdog{sockets: make(map[*watchedSocket]bool)}
	w.epoch, w.endEpoch = context.WithCancel(context.Background())
	config.DialFunc = w.tracking(config.DialFunc)

	own := config.Config.Copy()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.run(ctx, own) })
	w.stop = func() {
		cancel()
		running.Wait()
		w.closeAll()
	}
	return w
}

func (w *watchdog) run(ctx context.Context, config *pgconn.Config) {
	for ctx.Err() == nil {
		err := pingUntilFailure(ctx, config)
		// A refusal or a closed connection is not silence: everyone else meets it at once, too.
		if ctx.Err() == nil && (pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded)) {
			w.closeAll()
		}
		sleep(ctx, time.Second)
	}
}

func pingUntilFailure(ctx context.Context, config *pgconn.Config) error {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	for sleep(ctx, time.Second) {
		bounded, cancel := context.WithTimeout(ctx, longestSilence)
		err := conn.Ping(bounded)
		cancel()
		if err != nil {
			return err
		}
	}
	return nil
}

// guard returns a context that ends with ErrSilent if the connections are closed.
// That also frees those who are still waiting for a connection.
func (w *watchdog) guard(ctx context.Context) (guarded context.Context, release func()) {
	w.mu.Lock()
	epoch := w.epoch
	w.mu.Unlock()
	guarded, cancel := context.WithCancelCause(ctx)
	unlink := context.AfterFunc(epoch, func() { cancel(ErrSilent) })
	return guarded, func() {
		unlink()
		cancel(nil)
	}
}

func (w *watchdog) closeAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.endEpoch()
	w.epoch, w.endEpoch = context.WithCancel(context.Background())
	for socket := range w.sockets {
		_ = socket.Conn.Close()
	}
	clear(w.sockets)
}

func (w *watchdog) tracking(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		socket := &watchedSocket{Conn: conn, watchdog: w}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.sockets[socket] = true
		return socket, nil
	}
}

type watchedSocket struct {
	net.Conn
	watchdog *watchdog
}

func (s *watchedSocket) Close() error {
	s.watchdog.mu.Lock()
	delete(s.watchdog.sockets, s)
	s.watchdog.mu.Unlock()
	return s.Conn.Close()
}

// sleep waits for d, and reports whether ctx is still going.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
