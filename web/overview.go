package web

import (
	"docket/internal/issues"
	"docket/internal/paging"
	"docket/views"
)

// charted loads the history that the address asks for.
func (s *server) charted(v *visit) (situation views.Situation, err error) {
	if err := v.bind(&situation.View); err != nil {
		return situation, err
	}
	r := v.reader()
	agent := r.agent(situation.View.Agent)
	if r.err != nil {
		return situation, r.err
	}
	situation.History, err = s.Depth.History(v.ctx, v.actor, v.Company.ID, agent, situation.View.Range)
	return situation, err
}

func (s *server) overview(v *visit) error {
	situation, err := s.charted(v)
	if err != nil {
		return err
	}
	if situation.Depth, err = s.Depth.Summarise(v.ctx, v.actor, v.Company.ID, paging.DefaultSize); err != nil {
		return err
	}
	if situation.Counts, err = s.Issues.Counts(v.ctx, v.actor, v.Company.ID, issues.Filter{}); err != nil {
		return err
	}
	if situation.Resting, err = s.Agents.Resting(v.ctx, v.actor, v.Company.ID); err != nil {
		return err
	}
	workers, err := s.store.LiveWorkers(v.ctx)
	if err != nil {
		return err
	}
	situation.NoWorker = len(workers) == 0
	return v.show(views.Overview(v.page(), situation))
}

func (s *server) history(v *visit) error {
	situation, err := s.charted(v)
	if err != nil {
		return err
	}
	if situation.Depth.Table, err = s.Depth.Live(v.ctx, v.actor, v.Company.ID); err != nil {
		return err
	}
	return v.show(views.HistoryTable(v.page(), situation))
}
