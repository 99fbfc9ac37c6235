// Package supervisor owns the processes of a run.
//
// Each command runs under a supervisor: a second copy of Docket's own program,
// which confines the command, starts it, and outlives all that it starts. The
// supervisor needs no help from the worker. It suspends the processes when
// their lease lapses, and kills them if the worker dies.
package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Command is a program to run under a supervisor.
type Command struct {
	// Args begins with the program's absolute path.
	Args []string
	Dir  string
	Env  []string
	// User is who the command runs as. Nil means the worker's own user.
	User *syscall.Credential
	// Confinement is what the command must not reach. Nil means that it is not confined.
	Confinement *Confinement
	// Grace is the time between SIGTERM and SIGKILL when the command is stopped.
	Grace time.Duration

	Stdin          io.Reader `json:"-"`
	Stdout, Stderr io.Writer `json:"-"`
}

// Confinement gives a command its own view of the machine, in which it sees no
// process but its own, and some files and folders are covered up.
type Confinement struct {
	Hide []Hidden
	// Keep are folders that stay in view although they lie inside a hidden one.
	Keep []string
}

// Hidden is a file or a folder to cover up.
type Hidden struct {
	Path string
	// Inode, if it is not zero, must be found at the path. Otherwise one run could
	// rename a folder above it, and the next would find it uncovered under the new name.
	Inode uint64
}

// Exit is how a command ended.
type Exit struct {
	Code   int
	Signal syscall.Signal // zero unless a signal ended it
	// Stopped is true if the command was asked to stop before it ended. Its code then proves nothing.
	Stopped bool
}

// instruction is a message from the worker to a supervisor. The first one holds the command.
type instruction struct {
	Command    *Command `json:",omitempty"`
	LeaseUntil Instant
	Stop       bool
}

// report is a supervisor's one message to the worker.
type report struct {
	Exit Exit
	// Either of these says that the command never started.
	StartErrno syscall.Errno
	Failure    string
}

// Run runs the command, and returns once none of its processes is left. When
// ctx ends the command is stopped. It runs only while the lease lasts.
func Run(ctx context.Context, command Command, lease *Lease) (Exit, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return Exit{}, fmt.Errorf("connecting to a supervisor: %w", err)
	}
	defer func() { _ = ours.Close() }()

	process := exec.CommandContext(context.WithoutCancel(ctx), ownProgram())
	process.Args, process.Dir = []string{programName}, "/"
	process.Env = []string{"GOMAXPROCS=1"} // and none of the worker's own
	process.Stdin, process.Stdout, process.Stderr = command.Stdin, command.Stdout, command.Stderr
	process.ExtraFiles = []*os.File{theirs}
	process.SysProcAttr = attributes(command.Confinement != nil)
	// Only a process that escaped an unconfined supervisor can hold the output open for this long.
	process.WaitDelay = 10 * time.Second
	err = process.Start()
	_ = theirs.Close()
	if err != nil {
		return Exit{}, fmt.Errorf("starting a supervisor: %w", err)
	}

	ended := make(chan struct{})
	defer close(ended)
	go instruct(ctx, ours, command, lease, ended)

	var answer report
	unanswered := json.NewDecoder(ours).Decode(&answer)
	death := process.Wait()
	switch {
	case unanswered != nil:
		return Exit{}, fmt.Errorf("the supervisor ended early (%v)", death) //nolint:errorlint // it may be nil
	case answer.StartErrno != 0:
		return Exit{}, &StartError{Errno: answer.StartErrno}
	case answer.Failure != "":
		return Exit{}, errors.New(answer.Failure)
	}
	return answer.Exit, nil
}

// StartError says why a command's program or folder could not be used.
type StartError struct{ Errno syscall.Errno }

func (e *StartError) Error() string { return e.Errno.Error() }
func (e *StartError) Unwrap() error { return e.Errno }

// instruct sends the command, then each change of the lease, and at last perhaps the order to stop.
func instruct(ctx context.Context, supervisor io.Writer, command Command, lease *Lease, ended <-chan struct{}) {
	encoder := json.NewEncoder(supervisor)
	next := instruction{Command: &command}
	stopping := ctx.Done()
	for {
		var changed <-chan struct{}
		next.LeaseUntil, changed = lease.watch()
		next.Stop = ctx.Err() != nil
		if encoder.Encode(next) != nil {
			return // the supervisor has gone
		}
		next.Command = nil
		select {
		case <-ended:
			return
		case <-changed:
		case <-stopping:
			stopping = nil
		}
	}
}

// socketPair returns the worker's end of a connection, and the supervisor's.
func socketPair() (ours, theirs *os.File, err error) {
	// The lock keeps a process that starts meanwhile from inheriting either end.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	_ = syscall.SetNonblock(ends[0], true) // so that waiting on it takes no thread
	return os.NewFile(uintptr(ends[0]), "supervisor"), os.NewFile(uintptr(ends[1]), "worker"), nil
}
