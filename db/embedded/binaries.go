package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// downloads has the pinned build of each supported major version.
var downloads = map[string]embeddedpostgres.PostgresVersion{
	"15": embeddedpostgres.V15,
	"16": embeddedpostgres.V16,
	"17": embeddedpostgres.V17,
	"18": embeddedpostgres.V18,
}

const newestMajor = "18"

// findBinaries returns the bin folder of a PostgreSQL that can open the
// folder's data: an installed one, or else a download.
func findBinaries(ctx context.Context, f folder) (string, error) {
	stored, _ := os.ReadFile(filepath.Join(f.cluster(), "PG_VERSION"))
	wanted := strings.TrimSpace(string(stored))
	for _, program := range installed("postgres") {
		major, _ := majorVersion(ctx, program)
		if _, supported := downloads[major]; supported && (wanted == "" || wanted == major) {
			return filepath.Dir(program), nil
		}
	}

	major := cmp.Or(wanted, newestMajor)
	bin, err := download(ctx, f, downloads[major])
	if err != nil {
		return "", fmt.Errorf("PostgreSQL %s is not installed and could not be downloaded (%w): %s, or give --database-url", major, err, howToInstall(major))
	}
	if err := checkRuns(ctx, filepath.Join(bin, "postgres"), major); err != nil {
		return "", err
	}
	return bin, nil
}

// checkRuns says so if a downloaded server cannot start on this system.
func checkRuns(ctx context.Context, program, major string) error {
	if _, err := majorVersion(ctx, program); err != nil {
		return fmt.Errorf("the downloaded PostgreSQL needs glibc 2.36 or macOS 15, and does not run here (%w): %s, or give --database-url",
			err, howToInstall(major))
	}
	return nil
}

// howToInstall names the version, because a distribution's plain "postgresql" may be older than Docket needs.
func howToInstall(major string) string {
	return fmt.Sprintf("install postgresql-%[1]s from https://www.postgresql.org/download/ or with `brew install postgresql@%[1]s`", major)
}

// installed lists the copies of one of PostgreSQL's programs: the one on PATH, then those of packages, newest first.
func installed(name string) []string {
	var programs []string
	if onPath, err := exec.LookPath(name); err == nil {
		// The server's tools lie beside the file itself. A client may be a link to a wrapper, which needs its name.
		if target, err := filepath.EvalSymlinks(onPath); err == nil && filepath.Base(target) == name {
			onPath = target
		}
		programs = append(programs, onPath)
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*", "/usr/pgsql-*", "/opt/homebrew/opt/postgresql@*", "/usr/local/opt/postgresql@*",
		"/Applications/Postgres.app/Contents/Versions/*",
	} {
		matches, _ := filepath.Glob(filepath.Join(pattern, "bin", name))
		slices.Reverse(matches)
		programs = append(programs, matches...)
	}
	return programs
}

var versionPattern = regexp.MustCompile(`\d+`)

func majorVersion(ctx context.Context, program string) (string, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, program, "--version")
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return "", errors.New(lastLine(cmp.Or(complaint.String(), err.Error())))
	}
	return string(versionPattern.Find(output)), nil
}

// Client returns the path of a client program, such as pg_dump, for a server of the given major version.
// It looks among the installed ones, and those that were downloaded into the data folder.
func Client(ctx context.Context, dir, name string, server int) (string, error) {
	downloaded, _ := filepath.Glob(filepath.Join(folder(dir).path("binaries"), "*", "*", "bin", name))
	// An older client cannot dump the server. A newer one can, but may write what the server cannot restore.
	best, bestMajor := "", math.MaxInt
	for _, program := range append(installed(name), downloaded...) {
		text, _ := majorVersion(ctx, program)
		if major, _ := strconv.Atoi(text); major >= server && major < bestMajor {
			best, bestMajor = program, major
		}
	}
	if best == "" {
		return "", fmt.Errorf("this needs the %s of PostgreSQL %d or later, and none was found: %s", name, server, howToInstall(strconv.Itoa(server)))
	}
	return best, nil
}
