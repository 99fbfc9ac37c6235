package web

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"docket/internal/accounts"
	"docket/internal/fault"
	"docket/internal/issues"
	"docket/views"
)

func (s *server) newCompany(v *visit) error {
	page := func(form views.Form) templ.Component { return views.NewCompany(v.page(), form) }
	return v.handleForm(newForm(nil), page, func(form *views.Form) error {
		company, err := s.Companies.Create(v.ctx, v.actor, form.Fields["name"])
		return v.done(err, views.CompanyPath(company), "")
	})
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
	fleet, err := s.Workers.Fleet(v.ctx)
	if err != nil {
		return err
	}
	return v.show(views.Workers(v.page(), fleet))
}

func (s *server) allowUnconfined(v *visit) error {
	return v.confirm(views.AllowUnconfined(), func(views.Form) error {
		return v.done(s.Workers.AllowUnconfined(v.ctx, v.actor, true), "/instance/workers", "Commands may now run unconfined.")
	})
}

func (s *server) forbidUnconfined(v *visit) error {
	err := s.Workers.AllowUnconfined(v.ctx, v.actor, false)
	return v.done(err, "/instance/workers", "No new command starts unconfined. Runs under way go on.")
}

func (s *server) listUsers(v *visit) error {
	users, err := s.Accounts.Users(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.show(views.Users(v.page(), users))
}

// user finds the user in the address, and the credentials that a loss would cost them.
func (s *server) user(v *visit, loss accounts.Loss) (accounts.User, accounts.Credentials, error) {
	users, err := s.Accounts.Users(v.ctx, v.actor)
	if err != nil {
		return accounts.User{}, accounts.Credentials{}, err
	}
	i := slices.IndexFunc(users, func(user accounts.User) bool { return user.ID == v.id() })
	if i < 0 {
		return accounts.User{}, accounts.Credentials{}, fault.Missing()
	}
	lost, err := s.Accounts.AtStake(v.ctx, v.actor, nil, users[i].ID, loss)
	return users[i], lost, err
}

func (s *server) setOwner(owner bool) handler {
	return func(v *visit) error {
		user, lost, err := s.user(v, accounts.LosesOwner)
		if err != nil {
			return err
		}
		return v.confirm(views.ChangeOwner(user, owner, lost), func(views.Form) error {
			return v.afterPersonChanged(s.Accounts.SetOwner(v.ctx, v.actor, user.ID, owner), "/instance/users", "The owners have changed.")
		})
	}
}

func (s *server) deleteUser(v *visit) error {
	user, lost, err := s.user(v, accounts.LosesAccount)
	if err != nil {
		return err
	}
	return v.confirm(views.DeleteUser(user, lost), func(views.Form) error {
		return v.afterPersonChanged(s.Accounts.DeleteUser(v.ctx, v.actor, user.ID), "/instance/users", "The account is deleted.")
	})
}

// afterPersonChanged returns to the list, unless the viewer may just have lost the right to it.
func (v *visit) afterPersonChanged(err error, list, message string) error {
	switch {
	case err != nil:
		return err
	case v.id() != *v.actor.UserID:
		return v.redirect(list, "%s", message)
	case v.htmx():
		v.http.Response().Header().Set("HX-Redirect", "/")
		return v.http.NoContent(http.StatusOK)
	default:
		return v.redirect("/", "%s", message)
	}
}
