package web

import (
	"net/http"

	"github.com/a-h/templ"

	"docket/internal/companies"
	"docket/internal/issues"
	"docket/views"
)

func (s *server) newCompany(v *visit) (err error) {
	name := v.value("name")
	if v.posted() {
		var company companies.Company
		if company, err = s.Companies.Create(v.ctx, v.actor, name); err == nil {
			return v.redirect(views.CompanyPath(company), "")
		}
	}
	return v.form(err, func(faults views.Faults) templ.Component { return views.NewCompany(v.page(), name, faults) })
}

func (s *server) listCompanies(v *visit) error {
	loads := make([]views.CompanyLoad, len(v.Companies))
	for i, company := range v.Companies {
		counts, err := s.Issues.Counts(v.ctx, v.actor, company.ID, issues.Filter{})
		if err != nil {
			return err
		}
		loads[i] = views.CompanyLoad{Company: company, Counts: counts}
	}
	return v.show(views.Companies(v.page(), loads))
}

func (s *server) listWorkers(v *visit) error {
	workers, err := s.store.ListWorkers(v.ctx)
	if err != nil {
		return err
	}
	return v.show(views.Workers(v.page(), workers))
}

func (s *server) listUsers(v *visit) error {
	users, err := s.Accounts.Users(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.show(views.Users(v.page(), users))
}

func (s *server) setOwner(v *visit) error {
	return v.afterPersonChanged(s.Accounts.SetOwner(v.ctx, v.actor, v.id(), v.value("owner") == "true"), "/instance/users", "The owners have changed.")
}

func (s *server) deleteUser(v *visit) error {
	return v.afterPersonChanged(s.Accounts.DeleteUser(v.ctx, v.actor, v.id()), "/instance/users", "The account is deleted.")
}

// afterPersonChanged returns to the list, unless the viewer has just lost the right to it.
func (v *visit) afterPersonChanged(err error, list, message string) error {
	if err != nil {
		return err
	}
	if v.id() == *v.actor.UserID && v.htmx() {
		v.http.Response().Header().Set("HX-Redirect", "/")
		return v.http.NoContent(http.StatusOK)
	} else if v.id() == *v.actor.UserID {
		list = "/"
	}
	return v.redirect(list, "%s", message)
}
