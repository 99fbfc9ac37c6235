package web_test

import (
	"testing"

	"docket/internal/access"
	"docket/internal/accounts"
	"docket/internal/fixture"
	"docket/internal/input"
)

func TestLinksAndSignInsExpire(t *testing.T) {
	s := newSite(t)
	s.SetClock("2027-03-01T12:00:00Z")
	guest := client{site: s}
	admin := s.person(access.RoleAdmin)
	invitation := "GET /invitation/" + fixture.Must(s.accounts.Invite(ctx, fixture.Owner, s.Company, access.RoleMember))
	loginLink := "GET /login/" + fixture.Must(s.accounts.LoginLink(ctx, "admin@example.com"))

	s.Advance(6 * input.Day)
	guest.do(loginLink, "").expect(404)
	guest.do(invitation, "").expect(200)
	s.Advance(2 * input.Day)
	guest.do(invitation, "").expect(404)
	s.person(access.RoleOwner).open("/instance/audit").expect(200, "login link")

	s.Advance(accounts.SessionLifetime)
	fixture.Contains(t, admin.do("GET /c/~", "").expect(303).header.Get("Location"), "/login?next=")
}
