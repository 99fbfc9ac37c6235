package web

import (
	"net/http"
	"net/url"
	"time"

	"docket/internal/input"
)

const (
	sessionCookie = "docket_session"
	companyCookie = "docket_company" // the one last visited
	agentCookie   = "docket_agent"   // the one last given an issue
	flashCookie   = "docket_flash"
	themeCookie   = "docket_theme"
	zoneCookie    = "docket_zone" // set by the page's script

	year = 365 * input.Day
)

func (v *visit) cookie(name string) string {
	cookie, err := v.http.Cookie(name)
	if err != nil {
		return ""
	}
	value, _ := url.PathUnescape(cookie.Value)
	return value
}

// setCookie sets a cookie, or with no value deletes it.
func (v *visit) setCookie(name, value string, lifetime time.Duration) {
	if value == "" {
		lifetime = -time.Second
	}
	v.http.SetCookie(&http.Cookie{
		Name: name, Value: url.PathEscape(value), Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: v.secure, SameSite: http.SameSiteLaxMode,
	})
}
