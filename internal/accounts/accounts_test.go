package accounts_test

import (
	"context"
	"testing"

	"docket/db/dbtest"
	"docket/internal/access"
	"docket/internal/accounts"
	"docket/internal/fault"
	"docket/internal/fixture"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var ctx = context.Background()

func join(w *fixture.World, service *accounts.Service, role access.Role) (person accounts.Person, session string) {
	secret := fixture.Must(service.Invite(ctx, fixture.Owner, w.Company, role))
	newcomer := accounts.Newcomer{Name: string(role), Email: string(role) + "@example.com", Password: "correct horse"}
	session = fixture.Must(service.Register(ctx, access.LinkInvitation, secret, newcomer))
	return fixture.Must(service.BySession(ctx, session)), session
}

func TestADemotionCostsExactlyWhatWasAtStake(t *testing.T) {
	w := fixture.New(t)
	service := accounts.New(w.Store)
	admin, _ := join(w, service, access.RoleAdmin)
	fixture.Must(service.CreateToken(ctx, admin.Actor, &w.Company, "theirs", access.RoleViewer))
	fixture.Must(service.CreateAgentToken(ctx, admin.Actor, w.Agent("a", "pull", "{}")))
	fixture.Must(service.CreateToken(ctx, fixture.Owner, &w.Company, "another's", access.RoleViewer))

	atStake := fixture.Must(service.AtStake(ctx, fixture.Owner, &w.Company, *admin.UserID, accounts.LosesAdmin))
	fixture.Equal(t, atStake, accounts.Credentials{Tokens: 1, AgentTokens: 1})
	fixture.Check(t, service.SetRole(ctx, fixture.Owner, w.Company, *admin.UserID, access.RoleMember))
	w.Expect("another's", "SELECT name FROM tokens")
}

func TestANewPasswordEndsTheOtherSessions(t *testing.T) {
	w := fixture.New(t)
	service := accounts.New(w.Store)
	person, old := join(w, service, access.RoleViewer)
	_, err := service.ChangePassword(ctx, person, "wrong", "battery staple")
	fixture.Refused(t, err, fault.Invalid, "current")

	fresh := fixture.Must(service.ChangePassword(ctx, person, "correct horse", "battery staple"))
	fixture.Equal(t, fixture.Must(service.BySession(ctx, fresh)).Email, person.Email)
	_, err = service.BySession(ctx, old)
	fixture.Refused(t, err, fault.Unauthenticated, "")
}
