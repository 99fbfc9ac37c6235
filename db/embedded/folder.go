package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// DefaultDir is the user's data folder. Root's is one that the server's
// unprivileged account can reach.
func DefaultDir() string {
	home, _ := os.UserHomeDir()
	switch {
	case os.Geteuid() == 0:
		return "/var/lib/docket"
	case filepath.IsAbs(os.Getenv("XDG_DATA_HOME")):
		return filepath.Join(os.Getenv("XDG_DATA_HOME"), "docket")
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "docket")
	default:
		return filepath.Join(home, ".local", "share", "docket")
	}
}

// HasDatabase reports whether a database has been created in dir. If dir cannot be read, there may be one.
func HasDatabase(dir string) bool {
	_, err := os.Stat(folder(dir).cluster())
	return !errors.Is(err, fs.ErrNotExist)
}

// Reserve marks dir as served by this process until release is called.
func Reserve(dir string) (release func(), err error) {
	lock, err := folder(dir).lock(serveLock)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("another `docket serve` is using %s: stop it, or give another --data-dir", dir)
	}
	return func() { _ = lock.Close() }, err
}

// folder is the absolute path of a data folder.
type folder string

const (
	serveLock  = "serve.lock"    // held by the one `docket serve`
	serverLock = "postgres.lock" // held by whichever command runs PostgreSQL
)

var errLocked = errors.New("the data folder is in use")

func (f folder) path(name string) string { return filepath.Join(string(f), name) }
func (f folder) cluster() string         { return f.path("postgres") }
func (f folder) log() string             { return f.path("postgres.log") }

// lock creates the folder if need be and takes one of its locks, which the
// kernel frees however this process ends.
func (f folder) lock(name string) (*os.File, error) {
	if err := os.MkdirAll(string(f), 0o711); err != nil {
		return nil, unwritable(f, err)
	}
	// Root's empty folder, as from mktemp, must let the server's account through.
	if entries, err := os.ReadDir(string(f)); err == nil && len(entries) == 0 && os.Geteuid() == 0 {
		if info, err := os.Stat(string(f)); err == nil {
			_ = os.Chmod(string(f), info.Mode()|0o011)
		}
	}
	file, err := os.OpenFile(f.path(name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, unwritable(f, err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errLocked
		}
		return nil, fmt.Errorf("cannot lock the data folder %s: %w", f, err)
	}
	return file, nil
}

// inUse reports whether some command runs the folder's server, or is about to.
func (f folder) inUse() bool {
	file, err := os.Open(f.path(serverLock))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

// answering returns the URL of the folder's server, if one accepts connections.
//
// It does not log in to find out. A PG variable in the environment can make
// every login fail, and that must be reported, not waited out.
func (f folder) answering(ctx context.Context) (string, bool) {
	content, _ := os.ReadFile(filepath.Join(f.cluster(), "postmaster.pid"))
	lines := strings.Split(string(content), "\n")
	const portLine, socketsLine, statusLine = 3, 4, 7
	if len(lines) <= statusLine || strings.TrimSpace(lines[statusLine]) != "ready" {
		return "", false
	}
	port, sockets := lines[portLine], lines[socketsLine]
	// The file outlives a crash, but nothing listens on the socket then.
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(sockets, ".s.PGSQL."+port))
	if err != nil {
		return "", false
	}
	_ = conn.Close()
	// libpq reads %20 as a space, but not "+".
	host := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(sockets))
	return "postgresql://docket@/docket?host=" + host + "&port=" + port, true
}

func (f folder) lastComplaint() string {
	log, _ := os.ReadFile(f.log())
	return lastLine(string(log))
}

func unwritable(f folder, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write to the data folder %s (%w): fix that, or give another --data-dir", f, err)
}

// FolderOf returns the data folder whose server has its socket in socketDir, if it is one of Docket's own.
func FolderOf(socketDir string) (dir string, found bool) {
	// PostgreSQL writes its own folder on the second line of the socket's lock file.
	locks, _ := os.ReadDir(socketDir)
	for _, lock := range locks {
		if !strings.HasPrefix(lock.Name(), ".s.PGSQL.") || !strings.HasSuffix(lock.Name(), ".lock") {
			continue
		}
		content, _ := os.ReadFile(filepath.Join(socketDir, lock.Name()))
		if lines := strings.Split(string(content), "\n"); len(lines) > 1 {
			f := folder(filepath.Dir(lines[1]))
			_, err := os.Stat(f.path(serverLock))
			return string(f), err == nil
		}
	}
	return "", false
}
