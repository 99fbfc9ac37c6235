package embedded

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// process is one life of the server.
type process struct {
	cmd    *exec.Cmd
	url    string
	exited chan struct{}
}

// spawn starts PostgreSQL, and beside it a shell that shuts it down if this
// process dies: the shell's input then closes without a line.
func (s *Server) spawn() (*process, error) {
	sockets, err := s.socketFolder()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(s.folder.log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, unwritable(s.folder, err)
	}
	defer func() { _ = log.Close() }()

	args := []string{"-D", s.folder.cluster(), "-c", "listen_addresses=", "-c", `unix_socket_directories="` + sockets + `"`}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	p := &process{cmd: s.command(context.Background(), "postgres", args...), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start PostgreSQL: %w", err)
	}

	watcher := exec.CommandContext(context.Background(), "/bin/sh", "-c", `read -r _ || kill -INT "$0"`, strconv.Itoa(p.cmd.Process.Pid))
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		_ = p.cmd.Process.Signal(syscall.SIGINT)
		_ = p.cmd.Wait()
		return nil, fmt.Errorf("cannot watch over PostgreSQL: %w", err)
	}
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait()
		_, _ = lifeline.Write([]byte("\n"))
		_ = watcher.Wait()
	}()
	return p, nil
}

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// shutDown asks for PostgreSQL's "fast" shutdown and waits for it.
func (p *process) shutDown() {
	_ = p.cmd.Process.Signal(syscall.SIGINT)
	<-p.exited
}
