package sandbox

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// account is the OS user that commands run as.
type account struct {
	name, home string
	credential *syscall.Credential // nil for the worker's own user
}

// findAccount looks up the named user. With no name it is the worker's own
// user, or under root "nobody".
func findAccount(name string) (account, error) {
	self := strconv.Itoa(os.Geteuid())
	root := os.Geteuid() == 0
	if name == "" && !root {
		return ownAccount(self), nil
	}
	if name == "" {
		name = "nobody"
	}
	found, err := user.Lookup(name)
	if err != nil {
		return account{}, fmt.Errorf("there is no user %q for shell agents to run as: create it, or give another --run-as", name)
	}
	if found.Uid == self {
		return account{name: found.Username, home: found.HomeDir}, nil
	}
	if !root {
		return account{}, fmt.Errorf("only root can run shell agents as %q: leave out --run-as, or start a `docket worker` as that user", name)
	}
	credential := &syscall.Credential{Uid: numericID(found.Uid), Gid: numericID(found.Gid)}
	groups, _ := found.GroupIds()
	for _, group := range groups {
		credential.Groups = append(credential.Groups, numericID(group))
	}
	return account{name: found.Username, home: found.HomeDir, credential: credential}, nil
}

func ownAccount(uid string) account {
	home, _ := os.UserHomeDir()
	own := account{name: uid, home: home}
	// A container's user may have no name.
	if found, err := user.LookupId(uid); err == nil {
		own.name = found.Username
	}
	return own
}

// numericID reads a user's or a group's id. On macOS nobody's is negative.
func numericID(text string) uint32 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return uint32(n)
}

// hasHome reports whether the account has a home that is its own to write in.
// System accounts are given /nonexistent, /var/empty or / in place of one.
func (a account) hasHome() bool {
	info, err := os.Stat(a.home)
	if err != nil || !info.IsDir() {
		return false
	}
	if a.credential == nil {
		const writable = 0x2
		return syscall.Access(a.home, writable) == nil
	}
	return info.Sys().(*syscall.Stat_t).Uid == a.credential.Uid
}
