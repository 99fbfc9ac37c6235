package web_test

import (
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"docket/internal/access"
	"docket/internal/fixture"
)

func TestSigningIn(t *testing.T) {
	s := newSite(t)
	s.person(access.RoleOwner)
	guest := client{site: s}
	for next, want := range map[string]string{"/account?x=1": "/account?x=1", "//evil.example": "/", `/\evil.example`: "/", "https://evil.example": "/"} {
		fixture.Equal(t, guest.do("POST /login", form("email", " Owner@Example.com ", "password", password, "next", next)).expect(303).header.Get("Location"), want)
	}
	for range 5 {
		guest.do("POST /login", form("email", "owner@example.com", "password", "wrong")).expect(422, "is wrong")
	}
	guest.do("POST /login", form("email", "owner@example.com", "password", password)).expect(429, "Wait a minute")
	s.Expect("true", "SELECT password_hash LIKE '$argon2id$%' FROM users")
}

func TestALostPassword(t *testing.T) {
	s := newSite(t)
	old := s.person(access.RoleMember)
	old.do("POST /account", form("current", "wrong", "password", "new password")).expect(422, "not your current")

	link := "GET /login/" + fixture.Must(s.accounts.LoginLink(ctx, "member@example.com"))
	linked := client{site: s, session: client{site: s}.do(link, "").expect(303).session()}
	linked.do(link, "").expect(404, "has been used")
	linked.session = linked.do("POST /account", form("password", "new password")).expect(303).session()
	old.do("GET /account", "").expect(303)

	other := client{site: s, session: client{site: s}.do("POST /login", form("email", "member@example.com", "password", "new password")).session()}
	other.do("GET /account", "").expect(200)
	linked.do("POST /logout", "everywhere=yes").expect(303)
	other.do("GET /account", "").expect(303)
}

func TestInvitations(t *testing.T) {
	s := newSite(t)
	admin, guest := s.person(access.RoleAdmin), client{site: s}
	admin.do("POST /c/~/admin/invitations", "role=owner").expect(422)
	admin.do("POST /c/~/admin/tokens", "name=x&role=owner").expect(422)
	link := strings.TrimPrefix(admin.do("POST /c/~/admin/invitations", "role=viewer").find("pre").Text(), s.url)

	taken := guest.do("POST "+link, form("name", "X", "email", "admin@example.com", "password", password)).expect(422, "Sign in first")
	fixture.Equal(t, taken.session(), "")
	guest.do("POST "+link, form("name", "X", "email", "x@example.com", "password", password)).expect(303)
	guest.do("GET "+link, "").expect(404)

	admin.do("POST /invitation/"+fixture.Must(s.accounts.Invite(ctx, fixture.Owner, s.Company, "viewer")), "").expect(422, "stays unused")
	s.Expect("1", "SELECT count(*) FROM links WHERE kind = 'invitation'")
	admin.do("POST /invitation/"+fixture.Must(s.accounts.Invite(ctx, fixture.Owner, s.AddCompany("Second"), "member")), "").expect(303)
	s.Expect("viewer, member, admin", "SELECT role FROM members ORDER BY role")
	fixture.Equal(t, admin.do("GET /c/~", "").find(".switcher li").Text(), "AcmeSecond")
}

func TestWhatSomeoneMadeGoesWithTheirRole(t *testing.T) {
	s := newSite(t)
	owner, admin := s.person(access.RoleOwner), s.person(access.RoleAdmin)
	token := client{site: s, token: admin.do("POST /c/~/admin/tokens", "name=script&role=admin").find("pre").First().Text()}
	agentToken := client{site: s, token: token.do("POST /api/agents/"+s.Agent("a", "pull", "{}").String()+"/tokens", "").expect(201).field("token")}
	admin.do("POST /c/~/admin/invitations", "role=admin").expect(200)

	question := owner.open("/c/~/admin/members/" + s.Text("SELECT id FROM users WHERE name = 'admin'"))
	question.expect(200, "1 API token, 1 agent token and 1 open invitation")
	admin.do("POST /c/~/admin/tokens", "name=another&role=admin").expect(200)
	askedAgain := question.submit("role", "viewer").expect(422, "has changed since you were asked", "2 API tokens")
	token.do("GET /api/companies", "").expect(200)
	askedAgain.submit().expect(303)
	owner.open(question.path + "/delete").submit().expect(303)
	token.do("GET /api/companies", "").expect(401)
	agentToken.do("GET /api/companies", "").expect(401)
	admin.do("GET /c/~", "").expect(404)
	s.Expect("0", "SELECT count(*) FROM links")
}

func TestTheLastOwnerStays(t *testing.T) {
	s := newSite(t)
	owner := s.person(access.RoleOwner)
	self := "/instance/users/" + s.Text("SELECT id FROM users")
	owner.open(self+"/remove-owner").submit().expect(422, "last owner")
	owner.open(self+"/delete").submit().expect(422, "last owner")
	s.person(access.RoleViewer)
	owner.open("/instance/users/" + s.Text("SELECT id FROM users WHERE name = 'viewer'") + "/make-owner").submit().expect(303)
	owner.open(self + "/delete").submit().expect(303)
	s.Expect("viewer", "SELECT name FROM users WHERE is_owner")
}

func TestAuditLog(t *testing.T) {
	s := newSite(t)
	admin := s.person(access.RoleAdmin)
	agent := s.Agent("a", "pull", "{}")
	s.Issue(agent, "x")
	admin.do("POST /c/~/issues/1/bump", "").expect(303)
	s.Exec("UPDATE issues SET priority = 'low'")
	admin.do("POST /c/~/agents/"+agent.String()+"/pause", "").expect(303)
	s.bearer(access.RoleAdmin).do("PATCH /api/companies/~/heartbeat", `{"company_concurrent_runs": 3}`).expect(200)

	log := admin.do("GET /c/~/admin/audit", "").find("tbody tr").Map(func(_ int, row *goquery.Selection) string {
		return row.Find("td").Eq(1).Text() + " " + row.Find("td").Eq(2).Text()
	})
	fixture.Equal(t, log, []string{
		"admin (token) changed “Runs at once, whole company” from none to 3", "Owner created the admin token admin", "admin paused the agent a",
		"SQL changed the priority of #1 from high to low", "admin changed the priority of #1 from medium to high",
		"admin joined by an invitation for the role admin", "Owner made an invitation link for the role admin",
	})
}
