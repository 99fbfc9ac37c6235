package adapters

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Account is the OS user that shell agents run as.
type Account struct {
	Name, Home string
	credential *syscall.Credential // nil for the worker's own user
}

// Isolated reports whether it is another user than the worker's.
func (a Account) Isolated() bool { return a.credential != nil }

// FindAccount looks up the named user. With no name it is the worker's own
// user, or under root "nobody".
func FindAccount(name string) (Account, error) {
	self := strconv.Itoa(os.Geteuid())
	if name == "" && self != "0" {
		home, _ := os.UserHomeDir()
		own := Account{Name: self, Home: home}
		// A container's user may have no name.
		if found, err := user.LookupId(self); err == nil {
			own.Name = found.Username
		}
		return own, nil
	}
	if name == "" {
		name = "nobody"
	}
	found, err := user.Lookup(name)
	if err != nil {
		return Account{}, fmt.Errorf("there is no user %q for shell agents to run as: create it, or give another --run-as", name)
	}
	account := Account{Name: found.Username, Home: found.HomeDir}
	if found.Uid == self {
		return account, nil
	}
	if self != "0" {
		return Account{}, fmt.Errorf("only root can run shell agents as %q: leave out --run-as, or start a `docket worker` as that user", name)
	}
	account.credential = &syscall.Credential{Uid: id(found.Uid), Gid: id(found.Gid)}
	groups, _ := found.GroupIds()
	for _, group := range groups {
		account.credential.Groups = append(account.credential.Groups, id(group))
	}
	return account, nil
}

// id reads a numeric id. On macOS nobody's is negative.
func id(text string) uint32 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return uint32(n)
}

// folder resolves an agent's cwd from the account's home, or from /tmp if it has none.
func (a Account) folder(cwd string) string {
	if filepath.IsAbs(cwd) {
		return cwd
	}
	home := a.Home
	if _, err := os.Stat(home); err != nil {
		home = "/tmp"
	}
	return filepath.Join(home, strings.TrimPrefix(cwd, "~"))
}
