package web

import (
	"net/http"

	"github.com/a-h/templ"

	"docket/internal/access"
	"docket/internal/accounts"
	"docket/internal/edits"
	"docket/internal/fault"
	"docket/views"
)

func (v *visit) enter(session, path, message string) error {
	v.setCookie(sessionCookie, session, accounts.SessionLifetime)
	return v.redirect(path, "%s", message)
}

func (s *server) signIn(v *visit) error {
	hasOwner, err := s.Accounts.HasOwner(v.ctx)
	if err != nil {
		return err
	}
	page := func(form views.Form) templ.Component { return views.SignIn(v.Page, form, hasOwner) }
	return v.handleForm(newForm(edits.Fields{"next": v.value("next")}), page, func(form *views.Form) error {
		session, err := s.Accounts.SignIn(v.ctx, form.Fields["email"], form.Fields["password"], v.http.RealIP())
		if fault.Is(err, fault.TooMany) {
			form.Faults = fault.All(err)
			v.http.Response().Header().Set("Retry-After", "60")
			return v.write(http.StatusTooManyRequests, page(*form), false)
		} else if err != nil {
			return err
		}
		return v.enter(session, localPath(form.Fields["next"], "/"), "")
	})
}
func (s *server) useLoginLink(v *visit) error {
	session, err := s.Accounts.UseLoginLink(v.ctx, v.http.Param("secret"))
	if err != nil {
		return err
	}
	if s.Demo {
		return v.enter(session, "/", "")
	}
	return v.enter(session, "/account", "You are signed in. For the next hour you can set a new password without the old one.")
}

func (s *server) register(kind access.LinkKind) handler {
	return func(v *visit) error {
		secret := v.http.Param("secret")
		offer, err := s.Accounts.Inspect(v.ctx, kind, secret)
		if err != nil {
			return err
		}
		page := func(form views.Form) templ.Component { return views.Register(v.Page, offer, form) }
		return v.handleForm(newForm(nil), page, func(form *views.Form) error {
			if v.actor.UserID != nil {
				company, err := s.Accounts.Accept(v.ctx, v.Person, secret)
				return v.done(err, "/c/"+company.String(), "You have joined %s.", offer.CompanyName)
			}
			newcomer := accounts.Newcomer{Name: form.Fields["name"], Email: form.Fields["email"], Password: form.Fields["password"]}
			session, err := s.Accounts.Register(v.ctx, kind, secret, newcomer)
			if err != nil {
				return err
			}
			return v.enter(session, "/", "")
		})
	}
}
func (s *server) signOut(v *visit) error {
	err := s.Accounts.SignOut(v.ctx, v.cookie(sessionCookie))
	if err == nil && v.value("everywhere") != "" {
		err = s.Accounts.SignOutEverywhere(v.ctx, v.Person)
	}
	if err != nil {
		return err
	}
	return v.enter("", "/login", "")
}

func (s *server) account(v *visit) error {
	page := func(form views.Form) templ.Component { return views.Account(v.page(), form) }
	return v.handleForm(newForm(nil), page, func(form *views.Form) error {
		session, err := s.Accounts.ChangePassword(v.ctx, v.Person, form.Fields["current"], form.Fields["password"])
		if err != nil {
			return err
		}
		return v.enter(session, "/account", "Your password is changed, and you are signed out everywhere else.")
	})
}
func (s *server) setTheme(v *visit) error {
	v.setCookie(themeCookie, v.value("theme"), year)
	return v.redirect("/account", "")
}

func (s *server) home(v *visit) error {
	switch {
	case v.InCompany():
		return v.redirect(v.Path(""), "")
	case v.actor.Owner:
		return v.redirect("/companies/new", "")
	default:
		return v.show(views.NoCompany(v.page()))
	}
}
