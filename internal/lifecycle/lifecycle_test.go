package lifecycle_test

import (
	"fmt"
	"testing"

	"docket/internal/fixture"
	"docket/internal/lifecycle"
)

func TestWhereARunLeads(t *testing.T) {
	second, last := lifecycle.Tries{Attempts: 2, MaxAttempts: 3}, lifecycle.Tries{Attempts: 3, MaxAttempts: 3}
	for outcome, want := range map[lifecycle.Outcome]string{
		lifecycle.OutcomeSucceeded:  "done 2, done",
		lifecycle.OutcomeFailed:     "scheduled 2, failed",
		lifecycle.OutcomeTimedOut:   "scheduled 2, failed",
		lifecycle.OutcomeExpired:    "scheduled 2, failed",
		lifecycle.OutcomeLater:      "scheduled 1, scheduled",
		lifecycle.OutcomeHandedBack: "scheduled 1, scheduled",
		lifecycle.OutcomeCancelled:  "scheduled 1, scheduled",
	} {
		after := lifecycle.After(outcome, second)
		fixture.Equal(t, fmt.Sprintf("%s %d, %s", after.To, after.Attempts, lifecycle.After(outcome, last).To), want)
	}
}

func TestAnIssueIsPutOffForLongerEachTime(t *testing.T) {
	var minutes []float64
	for deferrals := range int32(11) {
		minutes = append(minutes, lifecycle.After(lifecycle.OutcomeLater, lifecycle.Tries{Deferrals: deferrals}).Delay.Minutes())
	}
	fixture.Equal(t, minutes, []float64{0, 0, 5, 10, 20, 40, 80, 160, 320, 360, 360})
}

func TestWhatIsOfferedIsNeverRefused(t *testing.T) {
	for _, state := range lifecycle.States {
		for _, action := range lifecycle.Actions {
			if state.Offers(action) {
				fixture.Equal(t, state.Refusal(action), "")
			}
		}
		fixture.Equal(t, state.Offers(lifecycle.Retry), state.Status().Finished())
		fixture.Equal(t, state.Offers(lifecycle.Cancel), !state.Status().Finished())
	}
}
