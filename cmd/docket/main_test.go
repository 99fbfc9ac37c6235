package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"docket/db/dbtest"
	"docket/internal/fixture"
)

var (
	ctx    = context.Background()
	binary string
)

func TestMain(m *testing.M) {
	// Links the program in, so that a change to it ends the cached result of these tests.
	_ = fmt.Sprintf("%p", main)
	dir := fixture.Must(os.MkdirTemp("", "docket-binary-"))
	binary = filepath.Join(dir, "docket")
	if err := os.Chmod(dir, 0o755); err != nil { // other users run it too
		log.Fatal(err)
	}
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, output)
	}
	dbtest.Main(m, func() error { return os.RemoveAll(dir) })
}

// command prepares docket with none of the settings of whoever runs the tests.
func command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "DOCKET_DATA_DIR=" + spareDataDir()}
	return cmd
}

// spareDataDir is the data folder of the commands that name none, so that no test touches the machine's own.
func spareDataDir() string { return filepath.Join(filepath.Dir(binary), "data") }

// config is an agent's adapter_config.
type config map[string]any

func (c config) String() string { return string(fixture.Must(json.Marshal(c))) }

// run returns what a command that must work prints.
func run(t *testing.T, args ...string) string {
	t.Helper()
	return outputOf(t, command(args...))
}

func outputOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v: %s", cmd.Args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// refuses checks that a command fails with one line that has the given part.
func refuses(t *testing.T, part string, args ...string) {
	t.Helper()
	output, err := command(args...).CombinedOutput()
	if err == nil || strings.Count(string(output), "\n") != 1 || strings.Contains(string(output), "hunter2") {
		t.Fatalf("docket %v: %v: %s", args, err, output)
	}
	fixture.Contains(t, string(output), part)
}

// process is a docket that keeps running.
type process struct {
	*exec.Cmd
	t   *testing.T
	log string
}

func start(t *testing.T, args ...string) process {
	t.Helper()
	return launch(t, command(args...))
}

func launch(t *testing.T, cmd *exec.Cmd) process {
	t.Helper()
	p := process{Cmd: cmd, t: t, log: filepath.Join(t.TempDir(), "log")}
	file := fixture.Must(os.Create(p.log))
	defer func() { _ = file.Close() }()
	p.Stdout, p.Stderr = file, file
	fixture.Check(t, p.Start())
	t.Cleanup(func() { _ = p.end(syscall.SIGTERM) })
	return p
}

func (p process) output() string { return string(fixture.Must(os.ReadFile(p.log))) }

// await returns the first group of a pattern, once the process has printed it.
func (p process) await(pattern string) string {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	fixture.Eventually(p.t, pattern, func() bool { return expression.MatchString(p.output()) || strings.Contains(p.output(), "docket: ") })
	found := expression.FindStringSubmatch(p.output())
	if found == nil {
		p.t.Fatal(p.output())
	}
	return found[1]
}

func (p process) end(signal syscall.Signal) error {
	_ = p.Process.Signal(signal)
	_ = p.Process.Signal(syscall.SIGCONT) // in case it is frozen
	return p.Wait()
}

func serve(t *testing.T, args ...string) (p process, url string) {
	t.Helper()
	p = start(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	return p, p.await(`serving at (\S+)\n`)
}

// request returns a status and a body. A request that fails has the status 0.
func request(method, url, token, body string) (int, string) {
	r := fixture.Must(http.NewRequestWithContext(ctx, method, url, strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

// dataDir is a new data folder that PostgreSQL's account can reach, and agents cannot write to.
func dataDir(t *testing.T) string {
	parent := fixture.SharedDir(t)
	fixture.Check(t, os.Chmod(parent, 0o755))
	return filepath.Join(parent, "my data")
}

func postmaster(dir string) int {
	content, _ := os.ReadFile(filepath.Join(dir, "postgres", "postmaster.pid"))
	line, _, _ := strings.Cut(string(content), "\n")
	pid, _ := strconv.Atoi(line)
	return pid
}
