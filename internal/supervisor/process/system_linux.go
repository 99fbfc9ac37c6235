package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

// These are not in package syscall. golang.org/x/sys has them, but importing it
// would move this package's init behind that of every library.
const (
	capSysAdmin          = 21
	clockBoottime        = 7
	oPath                = 0x200000
	prSetChildSubreaper  = 36
	prCapAmbient         = 47
	prCapAmbientClearAll = 4
)

// Now reads the clock of leases.
func Now() Instant {
	var now syscall.Timespec
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clockBoottime, uintptr(unsafe.Pointer(&now)), 0)
	return Instant(now.Nano())
}

// Program is the running program, even if an upgrade has replaced its file.
func Program() string { return "/proc/self/exe" }

// Attributes says how to start a supervisor. A confining one is the first
// process of a new PID namespace, so whatever ends it ends all the others too.
func Attributes(confining bool) *syscall.SysProcAttr {
	// A session of its own keeps the terminal's Ctrl-C and Ctrl-Z away.
	attributes := &syscall.SysProcAttr{Setsid: true}
	if !confining {
		return attributes
	}
	attributes.Cloneflags = syscall.CLONE_NEWPID | syscall.CLONE_NEWNS
	if os.Geteuid() != 0 {
		// An ordinary user may mount only in a user namespace. For one of those Go copies the worker's
		// memory, in case the worker has ids to map. The supervisor maps its own, so nothing need be copied.
		attributes.Cloneflags |= syscall.CLONE_NEWUSER | syscall.CLONE_VFORK | syscall.CLONE_VM
		attributes.AmbientCaps = []uintptr{capSysAdmin}
	}
	return attributes
}

// mapIDs gives the supervisor, in its new user namespace, the ids that it has outside.
func mapIDs(uid, gid int) error {
	for _, file := range []struct{ name, content string }{
		{"uid_map", fmt.Sprintf("%d %[1]d 1", uid)},
		{"setgroups", "deny"}, // which Linux asks for before an ordinary user maps a group
		{"gid_map", fmt.Sprintf("%d %[1]d 1", gid)},
	} {
		if err := os.WriteFile("/proc/self/"+file.name, []byte(file.content), 0); err != nil {
			return fmt.Errorf("mapping the user's ids: %w", err)
		}
	}
	return nil
}

// takeCharge makes the supervisor the parent of every orphan, and puts the confinement in place.
func takeCharge(command Command) error {
	confinement := command.Confinement
	if err := prctl(prSetChildSubreaper, 1); err != nil {
		return fmt.Errorf("adopting orphans: %w", err)
	}
	if confinement == nil {
		return nil
	}
	if os.Getpid() != 1 {
		return fmt.Errorf("the supervisor has process id %d, so it is in no namespace of its own", os.Getpid())
	}
	if command.WorkerUID != 0 {
		if err := mapIDs(command.WorkerUID, command.WorkerGID); err != nil {
			return err
		}
	}
	if err := confinement.apply(); err != nil {
		return err
	}
	// The command must neither inherit the right to unmount, nor borrow it by tracing the supervisor.
	if err := prctl(prCapAmbient, prCapAmbientClearAll); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := prctl(syscall.PR_SET_DUMPABLE, 0); err != nil {
		return fmt.Errorf("refusing tracers: %w", err)
	}
	return nil
}

func prctl(option, value uintptr) error {
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, option, value, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// hasStrays is always false here, because the supervisor adopts every orphan.
func hasStrays(int) bool { return false }

// descendants lists every process below the supervisor.
func descendants(int) []int {
	children := make(map[int][]int)
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "pid (name) state parent …", and the name may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			children[parent] = append(children[parent], pid)
		}
	}
	return descendantsOf(children, children[os.Getpid()])
}
