package web

import (
	"net/http"

	"github.com/a-h/templ"

	"docket/internal/accounts"
	"docket/internal/fault"
	"docket/queries"
	"docket/views"
)

func (v *visit) enter(session, path, message string) error {
	v.setCookie(sessionCookie, session, accounts.SessionLifetime)
	return v.redirect(path, "%s", message)
}

func (s *server) signIn(v *visit) error {
	form := views.SignInForm{Next: v.value("next")}
	var refused error
	if v.posted() {
		if err := v.bind(&form); err != nil {
			return err
		}
		var session string
		if session, refused = s.Accounts.SignIn(v.ctx, form.Email, form.Password, v.http.RealIP()); refused == nil {
			return v.enter(session, localPath(form.Next, "/"), "")
		}
	}
	hasOwner, err := s.Accounts.HasOwner(v.ctx)
	if err != nil {
		return err
	}
	page := func(faults views.Faults) templ.Component { return views.SignIn(v.Page, form, faults, hasOwner) }
	if fault.Is(refused, fault.TooMany) {
		v.http.Response().Header().Set("Retry-After", "60")
		return v.write(http.StatusTooManyRequests, page(fault.All(refused)), false)
	}
	return v.form(refused, page)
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

func (s *server) register(kind queries.LinkKind) func(*visit) error {
	return func(v *visit) error {
		secret := v.http.Param("secret")
		offer, err := s.Accounts.Inspect(v.ctx, kind, secret)
		if err != nil {
			return err
		}
		if v.posted() && v.actor.UserID != nil {
			company, err := s.Accounts.Accept(v.ctx, v.Person, secret)
			return v.done(err, "/c/"+company.String(), "You have joined %s.", offer.CompanyName)
		}
		var form accounts.Newcomer
		if v.posted() {
			if err := v.bind(&form); err != nil {
				return err
			}
			var session string
			if session, err = s.Accounts.Register(v.ctx, kind, secret, form); err == nil {
				return v.enter(session, "/", "")
			}
		}
		return v.form(err, func(faults views.Faults) templ.Component { return views.Register(v.Page, offer, form, faults) })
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

func (s *server) account(v *visit) (err error) {
	if v.posted() {
		var session string
		if session, err = s.Accounts.ChangePassword(v.ctx, v.Person, v.value("current"), v.value("password")); err == nil {
			return v.enter(session, "/account", "Your password is changed, and you are signed out everywhere else.")
		}
	}
	return v.form(err, func(faults views.Faults) templ.Component { return views.Account(v.page(), faults) })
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
