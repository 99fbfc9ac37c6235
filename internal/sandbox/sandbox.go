// Package sandbox owns where a run's commands stand on this machine: the user
// that they run as, their home, their environment, and what is hidden from them.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"

	"docket/internal/supervisor"
)

// Config sets up a sandbox.
type Config struct {
	// RunAs is the OS user of commands. Empty means the worker's own, or under root "nobody".
	RunAs string
	// DataDir is Docket's data folder. A command sees only its own company's part of it.
	DataDir string
	// Hide lists further files and folders that no command may reach.
	Hide []string
	// Environ is the worker's environment, of which commands get only a few names.
	Environ []string
	// Grace is the time that a stopped command has between SIGTERM and SIGKILL.
	Grace time.Duration
	// NoNamespaces makes the sandbox act as on a system that cannot confine.
	NoNamespaces bool
}

// Sandbox prepares the commands of one worker.
type Sandbox struct {
	config  Config
	account account
	hidden  []supervisor.Hidden
	// homeIsHidden is true if the user's home lies in a hidden folder, as a service's often is its data folder.
	homeIsHidden bool
	// noNamespaces is why this system cannot confine a command, or nil if it can.
	noNamespaces error
}

// UserName returns the name of the user that commands would run as, given Config.RunAs.
func UserName(runAs string) (string, error) {
	found, err := findAccount(runAs)
	return found.name, err
}

// New returns the sandbox. It finds out whether this system can confine a command by trying it.
func New(ctx context.Context, config Config) (*Sandbox, error) {
	found, err := findAccount(config.RunAs)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{config: config, account: found}

	// The folder must exist now, or a run that began before it would never have it covered.
	// If it cannot be made, there is nothing in it to hide.
	if _, err := os.Stat(config.DataDir); err != nil && os.MkdirAll(config.DataDir, 0o711) == nil {
		_ = os.Chmod(config.DataDir, 0o711) // whatever the umask, agents must get through to their homes
	}
	if info, err := os.Stat(config.DataDir); err == nil {
		s.hidden = append(s.hidden, supervisor.Hidden{Path: config.DataDir, Inode: info.Sys().(*syscall.Stat_t).Ino})
	}
	for _, path := range config.Hide {
		// The data folder is covered first, and then holds nothing but what a run may see.
		if path != config.DataDir {
			s.hidden = append(s.hidden, supervisor.Hidden{Path: path})
		}
	}

	s.homeIsHidden = slices.ContainsFunc(s.hidden, func(hidden supervisor.Hidden) bool { return isWithin(found.home, hidden.Path) })

	if config.NoNamespaces {
		s.noNamespaces = errors.New("namespaces are turned off")
		return s, nil
	}
	trial := supervisor.Command{
		Args:        []string{"/bin/sh", "-c", ":"},
		Dir:         "/",
		User:        found.credential,
		Confinement: &supervisor.Confinement{Hide: s.hidden},
	}
	_, s.noNamespaces = supervisor.Run(ctx, trial, supervisor.NewLease(supervisor.Now().Add(time.Hour)))
	return s, ctx.Err()
}

// Safety says how well a worker keeps its runs away from Docket.
type Safety struct {
	// User is the name of the OS user that commands run as.
	User string
	// OtherUser is true if that is not the worker's own.
	OtherUser bool
	// WhyUnconfined is empty if commands are confined.
	WhyUnconfined string
}

// Exposed reports whether a command could read Docket's data and credentials.
func (s Safety) Exposed() bool { return s.WhyUnconfined != "" && !s.OtherUser }

// Safety reports on this sandbox.
func (s *Sandbox) Safety() Safety {
	safety := Safety{User: s.account.name, OtherUser: s.account.credential != nil}
	switch {
	case s.noNamespaces != nil:
		safety.WhyUnconfined = s.noNamespaces.Error()
	case os.Geteuid() == 0 && !safety.OtherUser:
		safety.WhyUnconfined = "a command that runs as root can undo any confinement"
	}
	return safety
}

// Place is where the commands of one agent run.
type Place struct {
	// Home is the value of HOME, and the folder that a relative one is taken from.
	Home    string
	sandbox *Sandbox
	keep    []string
}

// PlaceFor returns an agent's place. If the user has no home, or has it in the
// data folder where no command may look, the agent gets a lasting one of its own there.
func (s *Sandbox) PlaceFor(company, agent uuid.UUID) (Place, error) {
	if s.account.hasHome() && !s.homeIsHidden {
		return Place{Home: s.account.home, sandbox: s}, nil
	}
	companyDir := filepath.Join(s.config.DataDir, "work", company.String())
	home := filepath.Join(companyDir, "homes", agent.String())
	if err := s.makeOwnFolder(home); err != nil {
		return Place{}, fmt.Errorf("the user %s has no home, and none could be made in Docket's data folder (%w): give Docket a --data-dir that it can write to",
			s.account.name, errors.Unwrap(err))
	}
	return Place{Home: home, sandbox: s, keep: []string{companyDir}}, nil
}

// makeOwnFolder makes a folder that belongs to the commands' user. Those above
// it stay the worker's, so that no command can swap one of them for a link.
func (s *Sandbox) makeOwnFolder(dir string) error {
	if _, err := os.Lstat(dir); err != nil {
		// The folder itself comes last, so that a run that finds it also finds the way to it open.
		if err := os.MkdirAll(filepath.Dir(dir), 0o711); err != nil {
			return err
		}
		for above := filepath.Dir(dir); len(above) > len(s.config.DataDir); above = filepath.Dir(above) {
			if err := os.Chmod(above, 0o711); err != nil { // whatever the umask
				return err
			}
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if user := s.account.credential; user != nil {
		return os.Lchown(dir, int(user.Uid), int(user.Gid))
	}
	return nil
}

// isWithin reports whether the path leads to the folder, or to something below it.
func isWithin(path, folder string) bool {
	path, pathErr := filepath.EvalSymlinks(path)
	folder, folderErr := filepath.EvalSymlinks(folder)
	return pathErr == nil && folderErr == nil && strings.HasPrefix(path+"/", folder+"/")
}

// User is the name of the OS user that commands run as.
func (p Place) User() string { return p.sandbox.account.name }

// Folder resolves an agent's working directory. Empty, "~" and relative ones are taken from its home.
func (p Place) Folder(cwd string) string {
	if filepath.IsAbs(cwd) {
		return cwd
	}
	return filepath.Join(p.Home, strings.TrimPrefix(cwd, "~"))
}

// Command prepares a program to run in this place. The variables in env are added to those that it inherits.
func (p Place) Command(dir string, env map[string]string, args ...string) supervisor.Command {
	command := supervisor.Command{
		Args:  args,
		Dir:   dir,
		Env:   p.environment(env),
		User:  p.sandbox.account.credential,
		Grace: p.sandbox.config.Grace,
	}
	if p.sandbox.noNamespaces == nil {
		command.Confinement = &supervisor.Confinement{Hide: p.sandbox.hidden, Keep: p.keep}
	}
	return command
}
