package access

import "slices"

// Right is something that a role allows in a company.
type Right string

// The rights.
const (
	Read       Right = "read"
	File       Right = "file"       // create issues and comment on them
	Edit       Right = "edit"       // change issues and schedules
	Administer Right = "administer" // members, tokens, pull agents, limits, pauses, settings
	Own        Right = "own"        // what agents run, and the instance itself
)

// Role is what someone is in a company.
type Role string

// The roles.
const (
	RoleViewer Role = "viewer"
	RoleAgent  Role = "agent"
	RoleMember Role = "member"
	RoleAdmin  Role = "admin"
	RoleOwner  Role = "owner"
)

var rights = map[Role][]Right{
	RoleViewer: {Read},
	RoleAgent:  {Read, File},
	RoleMember: {Read, File, Edit},
	RoleAdmin:  {Read, File, Edit, Administer},
	RoleOwner:  {Read, File, Edit, Administer, Own},
}

// leastPerson names, for a refusal, the least that a person must be to have a right.
var leastPerson = map[Right]string{File: "a member", Edit: "a member", Administer: "an admin", Own: "an owner"}

// Has reports whether the role has the right.
func (r Role) Has(right Right) bool { return slices.Contains(rights[r], right) }

// Covers reports whether the role has every right of the other.
func (r Role) Covers(other Role) bool {
	return !slices.ContainsFunc(rights[other], func(right Right) bool { return !r.Has(right) })
}
