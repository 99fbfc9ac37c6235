package embedded

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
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
	for _, program := range installedServers() {
		major := majorVersion(ctx, program)
		if _, supported := downloads[major]; supported && (wanted == "" || wanted == major) {
			return filepath.Dir(program), nil
		}
	}

	apt := "postgresql-" + wanted
	if wanted == "" {
		wanted, apt = newestMajor, "postgresql"
	}
	bin, err := download(ctx, f, downloads[wanted])
	if err != nil {
		return "", fmt.Errorf("PostgreSQL %[3]s is not installed and could not be downloaded (%[1]w): install it with `apt-get install %[2]s` or `brew install postgresql@%[3]s`, or give --database-url", err, apt, wanted)
	}
	return bin, nil
}

// installedServers lists postgres programs: the one on PATH, then those of packages, newest first.
func installedServers() []string {
	var programs []string
	if program, err := exec.LookPath("postgres"); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			programs = append(programs, program)
		}
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*", "/usr/pgsql-*", "/opt/homebrew/opt/postgresql@*", "/usr/local/opt/postgresql@*",
		"/Applications/Postgres.app/Contents/Versions/*",
	} {
		matches, _ := filepath.Glob(pattern + "/bin/postgres")
		slices.Reverse(matches)
		programs = append(programs, matches...)
	}
	return programs
}

var versionPattern = regexp.MustCompile(`\d+`)

func majorVersion(ctx context.Context, program string) string {
	output, _ := exec.CommandContext(ctx, program, "--version").Output()
	return string(versionPattern.Find(output))
}

func download(ctx context.Context, f folder, version embeddedpostgres.PostgresVersion) (string, error) {
	cache := f.path("binaries")
	installation, err := embeddedpostgres.DownloadProvider{CacheDir: cache}.Acquire(ctx,
		embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	// The folder's lock already keeps the files in place.
	if err := installation.Release(); err != nil {
		return "", err
	}
	// The library unpacks for its own user alone, and the server's account may be another.
	return filepath.Join(installation.Dir, "bin"), exec.CommandContext(ctx, "chmod", "-R", "a+rX", cache).Run()
}
