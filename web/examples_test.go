package web_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"docket/examples"
	"docket/internal/fixture"
	"docket/internal/settings"
)

// background runs a program in a process group of its own until the test ends.
func background(t *testing.T, env []string, program string, args ...string) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), env...), &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	fixture.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
}

func TestExamplePullAgent(t *testing.T) {
	fixture.Need(t, "jq")
	fixture.Need(t, "curl")
	s := newSite(t)
	id := s.Agent("a", "pull", `{"max_attempts": 1}`)
	s.Issue(id, `Say "hello" \n`)
	s.Issue(id, "Something else")
	background(t, []string{"DOCKET_API_URL=" + s.url + "/api", "DOCKET_TOKEN=" + s.asAgent(id).token}, "sh", "../examples/pull-agent.sh", "grep", "hello")
	s.Await("done, failed", "SELECT status FROM issues ORDER BY number")
	s.Expect(`# Say "hello" \n`, "SELECT text FROM run_output")
}

func TestExampleHTTPAgent(t *testing.T) {
	s := newSite(t)
	program := filepath.Join(t.TempDir(), "http-agent")
	fixture.Must(exec.CommandContext(ctx, "go", "build", "-o", program, "../examples/http-agent").Output())
	address := fixture.FreeAddress(t)
	background(t, nil, program, "-listen", address)
	fixture.AwaitListener(t, "tcp", address)
	s.Issue(s.Agent("a", "http", `{"url": "http://`+address+`"}`), "Count")
	s.worker()
	s.Await(`"Count" has 0 words.`, "SELECT text FROM run_output")
	s.Expect("done", "SELECT status FROM issues")
}

func TestExampleSchedulerAgentFilesOnce(t *testing.T) {
	fixture.Need(t, "curl")
	s := newSite(t)
	s.Exec("UPDATE companies SET tick_interval_ms = 50")
	s.Agent("scheduler", "shell", fmt.Sprintf(`{"run_every_tick": true, "command": %s}`, settings.JSON(examples.SchedulerAgent)))
	s.worker()
	s.Await("true", "SELECT count(*) > 8 FROM runs WHERE issue_id IS NULL AND outcome = 'succeeded'")
	// One a day, even if the test runs across midnight.
	s.Await("true", "SELECT count(*) = count(DISTINCT title) AND bool_and(status = 'done' AND title LIKE 'Daily report: 2%') FROM issues")
}
