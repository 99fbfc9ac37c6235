package schedules

import (
	"slices"
	"time"

	"docket/internal/recurrence"
	"docket/internal/wallclock"
	"docket/queries"
)

// pairing says which occurrence of a new timing stands for one of the old.
// When "daily at 09:00" becomes "daily at 10:00", Monday's 10:00 stands for Monday's 09:00.
type pairing struct {
	old, updated timetable
	known        map[span][]time.Time
}

// span is one day, week or month of the old timing or of the new.
type span struct {
	updated bool
	period  recurrence.Period
	index   int
}

func newPairing(old, updated timetable) pairing {
	return pairing{old: old, updated: updated, known: make(map[span][]time.Time)}
}

// counterpart returns the new occurrence that stands for an old one: the one in
// the same place of the same month, week or day, if both timings have as many there.
// Failing that, it is the day's only one.
func (p pairing) counterpart(at time.Time) (time.Time, bool) {
	for _, period := range []recurrence.Period{p.old.recurrence.Period(), recurrence.Day} {
		index := period.Index(p.old.wall(at))
		old, updated := p.times(span{period: period, index: index}), p.times(span{updated: true, period: period, index: index})
		place, ofRule := slices.BinarySearchFunc(old, at, time.Time.Compare)
		switch {
		case !ofRule:
			return time.Time{}, false // an extra one, made by hand
		case len(old) == len(updated):
			return updated[place], true
		case period == recurrence.Day && len(updated) == 1:
			return updated[0], true
		}
	}
	return time.Time{}, false
}

func (p pairing) times(s span) []time.Time {
	if times, ok := p.known[s]; ok {
		return times
	}
	t := p.old
	if s.updated {
		t = p.updated
	}
	var times []time.Time
	end := wallclock.Instant(s.period.Start(s.index+1), t.zone())
	for at := range t.recurrence.After(justBefore(wallclock.Instant(s.period.Start(s.index), t.zone()))) {
		if !at.Before(end) {
			break
		}
		times = append(times, at)
	}
	p.known[s] = times
	return times
}

// daysToLookBack is how far back an occurrence can lie whose counterpart is still to come.
func (p plan) daysToLookBack() int {
	old, err := p.before.rule()
	if err != nil || p.after.sameTiming(p.before) {
		return 0
	}
	return map[recurrence.Period]int{recurrence.Day: 1, recurrence.Week: 7, recurrence.Month: 31}[old.Period()]
}

// spentReason is logged for an occurrence whose counterpart under an earlier timing had its issue.
const spentReason = "Its issue was made at the time that the schedule had before."

// markSpent keeps a day that has run, or was cancelled, from being made again at its new time.
func (p *plan) markSpent(pairing pairing, staying []queries.Occurrence) {
	var marks []queries.Occurrence
	for _, occurrence := range staying {
		if occurrence.Skipped == spentReason && occurrence.At.After(p.now) {
			p.stale = append(p.stale, occurrence.At)
		} else {
			marks = append(marks, occurrence)
		}
	}
	p.ledger = newLedger(p.after, marks)
	for _, occurrence := range staying {
		if occurrence.IssueID == nil && occurrence.Skipped != spentReason {
			continue // it was missed, so it has not had its turn
		}
		if at, ok := pairing.counterpart(occurrence.At); ok && at.After(p.now) && !p.ledger.has(at) {
			p.spent = append(p.spent, at)
			p.ledger.add(at)
		}
	}
}

// newTimes returns a new time for each of the waiting occurrences, or fewer if the schedule ends before there are enough.
// Each goes to its counterpart if all can. Otherwise they take the next free occurrences, in order.
func (p *plan) newTimes(pairing pairing, waiting []time.Time) []time.Time {
	var times []time.Time
	for _, old := range waiting {
		at, ok := pairing.counterpart(old)
		inOrder := len(times) == 0 || at.After(times[len(times)-1])
		if !ok || !inOrder || !at.After(p.now) || !p.after.covers(at) || p.ledger.has(at) {
			return p.coming(len(waiting))
		}
		times = append(times, at)
	}
	return times
}
