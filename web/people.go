package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"docket/internal/access"
	"docket/internal/accounts"
	"docket/internal/edits"
	"docket/internal/fault"
	"docket/views"
)

func (s *server) members(v *visit) error { return s.membersPage(v, "", access.RoleMember) }

func (s *server) membersPage(v *visit, link string, role access.Role) error {
	roster, err := s.Accounts.Roster(v.ctx, v.actor, v.Company.ID)
	if err != nil {
		return err
	}
	v.standAt(v.Path("/admin/members"))
	return v.show(views.Members(v.page(), roster, link, newForm(edits.Fields{"role": string(role)})))
}

func (s *server) invite(v *visit) error {
	role := access.Role(v.value("role"))
	secret, err := s.Accounts.Invite(v.ctx, v.actor, v.Company.ID, role)
	if err != nil {
		return err
	}
	return s.membersPage(v, s.PublicURL+"/invitation/"+secret, role)
}

func (s *server) withdrawInvitation(v *visit) error {
	return v.done(s.Accounts.Withdraw(v.ctx, v.actor, v.Company.ID, v.id()), v.Path("/admin/members"), "The invitation is withdrawn.")
}

// member finds the member in the address, and the credentials that they hold as an admin.
func (s *server) member(v *visit) (accounts.Member, accounts.Credentials, error) {
	roster, err := s.Accounts.Roster(v.ctx, v.actor, v.Company.ID)
	if err != nil {
		return accounts.Member{}, accounts.Credentials{}, err
	}
	i := slices.IndexFunc(roster.Members, func(member accounts.Member) bool { return member.ID == v.id() })
	if i < 0 {
		return accounts.Member{}, accounts.Credentials{}, fault.Missing()
	}
	lost, err := s.Accounts.AtStake(v.ctx, v.actor, &v.Company.ID, v.id(), accounts.LosesAdmin)
	return roster.Members[i], lost, err
}

func (s *server) setRole(v *visit) error {
	member, lost, err := s.member(v)
	if err != nil {
		return err
	}
	list := v.Path("/admin/members")
	return v.confirm(views.ChangeRole(member, lost, list), func(form views.Form) error {
		role := access.Role(form.Fields["role"])
		err := s.Accounts.SetRole(v.ctx, v.actor, v.Company.ID, member.ID, role)
		return v.afterPersonChanged(err, list, fmt.Sprintf("%s has the role %s.", member.Name, role))
	})
}

func (s *server) removeMember(v *visit) error {
	member, lost, err := s.member(v)
	if err != nil {
		return err
	}
	list := v.Path("/admin/members")
	return v.confirm(views.RemoveMember(member, lost, list), func(views.Form) error {
		return v.afterPersonChanged(s.Accounts.RemoveMember(v.ctx, v.actor, v.Company.ID, member.ID), list, member.Name+" is removed.")
	})
}

func (s *server) tokens(v *visit) (err error) {
	list := views.TokenList{Instance: v.scope() == nil}
	if list.Tokens, err = s.Accounts.Tokens(v.ctx, v.actor, v.scope()); err != nil {
		return err
	}
	blank := newForm(edits.Fields{"role": string(access.RoleMember)})
	page := func(form views.Form) templ.Component { return views.Tokens(v.page(), list, form) }
	return v.handleForm(blank, page, func(form *views.Form) error {
		list.New, err = s.Accounts.CreateToken(v.ctx, v.actor, v.scope(), form.Fields["name"], access.Role(form.Fields["role"]))
		if err != nil {
			return err
		}
		if list.Tokens, err = s.Accounts.Tokens(v.ctx, v.actor, v.scope()); err != nil {
			return err
		}
		return v.show(page(blank))
	})
}

func (s *server) revokeToken(v *visit) error {
	tokens, err := s.Accounts.Tokens(v.ctx, v.actor, v.scope())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(tokens, func(token accounts.Token) bool { return token.ID == v.id() })
	if i < 0 {
		return fault.Missing()
	}
	section, _, _ := strings.Cut(v.URL.Path, "/tokens/")
	return v.confirm(views.RevokeToken(tokens[i], section+"/tokens"), func(views.Form) error {
		return v.done(s.Accounts.RevokeToken(v.ctx, v.actor, v.scope(), v.id()), section+"/tokens", "The token is revoked.")
	})
}

func (s *server) auditLog(v *visit) error {
	page, err := s.Log.List(v.ctx, v.actor, v.scope(), v.paging())
	if err != nil {
		return err
	}
	return v.show(views.Audit(v.page(), v.scope() == nil, page))
}
