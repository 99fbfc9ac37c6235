package adapters

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A watcher ends the group if the worker dies, however it dies. The command
// first tells the watcher its process id through a pipe. The worker holds the
// pipe open, and the watcher kills the group if it closes without a last line.
const (
	watcherScript = `read -r group && { read -r _ || kill -s KILL -- "-$group"; }`
	announce      = `echo $$ >&3; exec 3>&-; `
)

// group is a command in a process group of its own.
type group struct {
	cmd, watcher *exec.Cmd
	pipes        pipes
	drained      chan struct{}
}

// pipes holds the worker's ends.
type pipes struct{ lifeline, stdin, stdout *os.File }

func startGroup(command, dir string, env []string, account Account, stdin string, output io.Writer) (*group, error) {
	watched, lifeline, err1 := os.Pipe()
	childIn, in, err2 := os.Pipe()
	out, childOut, err3 := os.Pipe()
	defer closeAll(watched, childIn, childOut)
	g := &group{pipes: pipes{lifeline, in, out}, drained: make(chan struct{})}
	if err := errors.Join(err1, err2, err3); err != nil {
		closeAll(lifeline, in, out)
		return nil, err
	}
	if c := account.credential; c != nil {
		// On Linux, opening /dev/stdin or /dev/stdout takes the right to the pipe itself.
		_, _ = childIn.Chown(int(c.Uid), int(c.Gid)), childOut.Chown(int(c.Uid), int(c.Gid))
	}

	g.watcher = exec.CommandContext(context.Background(), "/bin/sh", "-c", watcherScript)
	g.watcher.Stdin, g.watcher.Env = watched, []string{}
	g.watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := g.watcher.Start(); err != nil {
		closeAll(lifeline, in, out)
		return nil, err
	}

	g.cmd = exec.CommandContext(context.Background(), "/bin/sh", "-c", announce+command, "sh")
	g.cmd.Dir, g.cmd.Env = dir, env
	g.cmd.Stdin, g.cmd.Stdout, g.cmd.Stderr, g.cmd.ExtraFiles = childIn, childOut, childOut, []*os.File{lifeline}
	// A session of its own also keeps the command away from the worker's terminal.
	g.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: account.credential}
	if err := g.cmd.Start(); err != nil {
		g.release()
		return nil, err
	}
	go func() {
		_, _ = io.WriteString(in, stdin) // a command need not read it
		_ = in.Close()
	}()
	go func() {
		defer close(g.drained)
		_, _ = io.Copy(output, out)
	}()
	return g, nil
}

// wait returns when the command has exited and the rest of its group is dead.
func (g *group) wait(ctx context.Context, grace time.Duration, kill <-chan struct{}) *os.ProcessState {
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = g.cmd.Wait()
	}()
	select {
	case <-exited:
		g.drain(200 * time.Millisecond) // for a child that is still passing output on
	case <-ctx.Done():
		g.terminate(grace, kill)
	}
	_ = g.signal(syscall.SIGKILL)
	<-exited
	g.drain(time.Second) // a child that left the group could hold the pipe for ever
	g.release()
	<-g.drained
	return g.cmd.ProcessState
}

// terminate asks the group to end, and waits until it has or time is up.
func (g *group) terminate(grace time.Duration, kill <-chan struct{}) {
	timeUp := time.After(grace)
	for err := g.signal(syscall.SIGTERM); err == nil; err = g.signal(0) {
		select {
		case <-timeUp:
			return
		case <-kill:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (g *group) signal(signal syscall.Signal) error { return syscall.Kill(-g.cmd.Process.Pid, signal) }

func (g *group) drain(limit time.Duration) {
	select {
	case <-g.drained:
	case <-time.After(limit):
	}
}

// release sends the watcher away and closes the pipes.
func (g *group) release() {
	_, _ = g.pipes.lifeline.WriteString("\n\n")
	closeAll(g.pipes.lifeline, g.pipes.stdin, g.pipes.stdout)
	_ = g.watcher.Wait()
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
