package web

import (
	"strings"

	"github.com/a-h/templ"

	"docket/internal/audit"
	"docket/queries"
	"docket/views"
)

func (s *server) members(v *visit) error { return s.membersPage(v, "") }

func (s *server) membersPage(v *visit, link string) error {
	roster, err := s.Accounts.Roster(v.ctx, v.actor, v.Company.ID)
	if err != nil {
		return err
	}
	v.standAt(v.Path("/admin/members"))
	return v.show(views.Members(v.page(), roster, link))
}

func (s *server) invite(v *visit) error {
	secret, err := s.Accounts.Invite(v.ctx, v.actor, v.Company.ID, queries.Role(v.value("role")))
	if err != nil {
		return err
	}
	return s.membersPage(v, s.PublicURL+"/invitation/"+secret)
}

func (s *server) withdrawInvitation(v *visit) error {
	return v.done(s.Accounts.Withdraw(v.ctx, v.actor, v.Company.ID, v.id()), v.Path("/admin/members"), "The invitation is withdrawn.")
}

func (s *server) setRole(v *visit) error {
	err := s.Accounts.SetRole(v.ctx, v.actor, v.Company.ID, v.id(), queries.Role(v.value("role")))
	return v.afterPersonChanged(err, v.Path("/admin/members"), "The role is changed.")
}

func (s *server) removeMember(v *visit) error {
	return v.afterPersonChanged(s.Accounts.RemoveMember(v.ctx, v.actor, v.Company.ID, v.id()), v.Path("/admin/members"), "The member is removed.")
}

func (s *server) tokens(v *visit) (err error) {
	list := views.TokenList{Instance: v.scope() == nil}
	var refused error
	if v.posted() {
		if list.New, refused = s.Accounts.CreateToken(v.ctx, v.actor, v.scope(), v.value("name"), queries.Role(v.value("role"))); refused != nil {
			list.Name = v.value("name")
		}
	}
	if list.Tokens, err = s.Accounts.Tokens(v.ctx, v.actor, v.scope()); err != nil {
		return err
	}
	return v.form(refused, func(faults views.Faults) templ.Component { return views.Tokens(v.page(), list, faults) })
}

func (s *server) revokeToken(v *visit) error {
	section, _, _ := strings.Cut(v.URL.Path, "/tokens/")
	return v.done(s.Accounts.RevokeToken(v.ctx, v.actor, v.scope(), v.id()), section+"/tokens", "The token is revoked.")
}

func (s *server) auditLog(v *visit) error {
	page, err := audit.List(v.ctx, s.store, v.actor, v.scope(), v.paging())
	if err != nil {
		return err
	}
	return v.show(views.Audit(v.page(), v.scope() == nil, page))
}
