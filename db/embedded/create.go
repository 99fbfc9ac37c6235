package embedded

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// account is the unprivileged user that runs the server when Docket is root.
type account struct {
	syscall.Credential
	name string
}

func serverAccount(agentUser string) (*account, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	for _, name := range []string{"postgres", "daemon", "bin"} {
		found, err := user.Lookup(name)
		if err != nil || name == agentUser {
			continue
		}
		uid, _ := strconv.ParseUint(found.Uid, 10, 32)
		gid, _ := strconv.ParseUint(found.Gid, 10, 32)
		return &account{Credential: syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, name: name}, nil
	}
	return nil, errors.New("PostgreSQL refuses to run as root: create an account for it with `useradd --system postgres`")
}

// Only the socket's folder guards the server, and only Docket's role may enter.
const access = "local all docket trust\n"

const tuning = `
timezone = 'UTC'
log_timezone = 'UTC'
shared_buffers = 256MB
max_wal_size = 2GB
autovacuum_naptime = 10s
log_checkpoints = off
log_min_error_statement = panic # statements can quote secrets
`

// create makes the cluster if there is none. It is built aside and renamed,
// so that a crash leaves no half-made one.
func (s *Server) create(ctx context.Context, roles []string) error {
	if _, err := os.Stat(s.folder.cluster()); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	draft := s.folder.path("postgres.new")
	if err := errors.Join(os.RemoveAll(draft), s.privateFolder(draft)); err != nil {
		return unwritable(s.folder, err)
	}

	locale := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		locale = "en_US.UTF-8"
	}
	output, err := s.command(ctx, "initdb", "-D", draft, "-U", "postgres", "-E", "UTF8", "--locale", locale, "--auth", "reject").CombinedOutput()
	if err != nil && s.account != nil && (errors.Is(err, fs.ErrPermission) || strings.Contains(string(output), "Permission denied")) {
		return fmt.Errorf("PostgreSQL runs as %q, who cannot reach %s or %s: give a --data-dir that it can, such as /var/lib/docket",
			s.account.name, s.folder, s.bin)
	} else if err != nil {
		return fmt.Errorf("cannot create the database in %s: %s", s.folder, lastLine(cmp.Or(string(output), err.Error())))
	}

	setup := s.command(ctx, "postgres", "--single", "-D", draft, "-c", "exit_on_error=on", "postgres")
	statements := "CREATE ROLE docket LOGIN CREATEDB\nCREATE DATABASE docket OWNER docket\n"
	for _, role := range roles {
		statements += "CREATE ROLE " + role + "\n"
	}
	setup.Stdin = strings.NewReader(statements)
	if output, err := setup.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot create the database in %s: %s", s.folder, lastLine(string(output)))
	}
	// Both files exist, so they keep their owner.
	if err := errors.Join(
		os.WriteFile(filepath.Join(draft, "pg_hba.conf"), []byte(access), 0o600),
		os.WriteFile(filepath.Join(draft, "postgresql.conf"), []byte(tuning), 0o600),
	); err != nil {
		return unwritable(s.folder, err)
	}
	if output, err := s.command(ctx, "initdb", "--sync-only", "-D", draft).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot save the new database in %s: %s", s.folder, lastLine(string(output)))
	}
	return os.Rename(draft, s.folder.cluster())
}

// socketFolder returns a folder for the socket that no other account can enter.
func (s *Server) socketFolder() (string, error) {
	// A socket's path holds about 100 bytes, and clients split hosts at commas.
	dir := s.folder.path("socket")
	if len(dir) > 85 || strings.ContainsAny(dir, `,"`) {
		dir = fmt.Sprintf("/tmp/docket-%.8x", sha256.Sum256([]byte(s.folder)))
	}
	if err := s.privateFolder(dir); err != nil {
		return "", fmt.Errorf("cannot make a private folder for the database's socket: %w", err)
	}
	return dir, nil
}

// privateFolder makes dir for the server's account, or checks that it is that account's alone.
func (s *Server) privateFolder(dir string) error {
	uid, gid := os.Geteuid(), -1
	if s.account != nil {
		uid, gid = int(s.account.Uid), int(s.account.Gid)
	}
	err := os.Mkdir(dir, 0o700)
	if err == nil {
		return os.Chown(dir, uid, gid)
	}
	info, statErr := os.Lstat(dir)
	if statErr != nil {
		return err
	}
	if !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != uid {
		return fmt.Errorf("%s belongs to another account", dir)
	}
	return os.Chmod(dir, 0o700)
}
