package process

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Now reads the clock of leases. On macOS the monotonic clock counts sleep.
func Now() Instant {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now)
	return Instant(now.Nano())
}

// Program is the running program.
func Program() string {
	path, _ := os.Executable()
	return path
}

// Attributes gives the supervisor a session of its own, which keeps the terminal's Ctrl-C and Ctrl-Z away.
func Attributes(bool) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func takeCharge(command Command) error {
	if command.Confinement != nil {
		return errors.New("macOS has no namespaces")
	}
	return nil
}

// hasStrays reports whether the command left orphans. macOS gives them to launchd, not to the supervisor.
func hasStrays(command int) bool { return len(descendants(command)) > 0 }

// descendants lists the processes of the command's session, and all those below them.
func descendants(command int) []int {
	const zombie = 5
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	children := make(map[int][]int)
	var inSession []int
	for _, process := range processes {
		pid, parent := int(process.Proc.P_pid), int(process.Eproc.Ppid)
		if process.Proc.P_stat == zombie {
			continue
		}
		children[parent] = append(children[parent], pid)
		if session, err := unix.Getsid(pid); err == nil && session == command {
			inSession = append(inSession, pid)
		}
	}
	return descendantsOf(children, inSession)
}
