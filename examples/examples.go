// Package examples holds small agents to copy. The agent form offers one as a preset.
package examples

import _ "embed"

// SchedulerAgent is the command of a shell agent that files a daily report.
//
//go:embed scheduler-agent.sh
var SchedulerAgent string
