package views

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/a-h/templ"

	"docket/internal/access"
	"docket/internal/accounts"
	"docket/internal/agents"
	"docket/internal/schedules"
	"docket/internal/wire"
	"docket/internal/words"
)

// credentialsLost says what stops working with a person's rights, after the given opening.
func credentialsLost(opening string, lost accounts.Credentials) string {
	if lost == (accounts.Credentials{}) {
		return "They made no token or invitation that would stop working."
	}
	return fmt.Sprintf("%s what they made stops working: %s, %s and %s.", opening,
		words.Count(lost.Tokens, "API token"), words.Count(lost.AgentTokens, "agent token"), words.Count(lost.Invitations, "open invitation"))
}

// ChangeRole asks for a member's new role.
func ChangeRole(member accounts.Member, lost accounts.Credentials, back string) Question {
	question := Question{
		Title:        "Change the role of " + member.Name,
		Button:       "Change role",
		Back:         back,
		Consequences: []string{fmt.Sprintf("%s has the role %s.", member.Name, member.Role)},
		Stake:        fmt.Sprint(member.Role, lost),
		choices: func(form Form) templ.Component {
			role := form.field("role", "Role", rolesHint)
			role.Value = cmp.Or(role.Value, string(member.Role))
			return choiceField(role, "radio", wordOptions(accounts.CompanyRoles))
		},
	}
	if member.Role == access.RoleAdmin {
		question.Consequences = append(question.Consequences, credentialsLost("With any other role,", lost))
	}
	return question
}

// RemoveMember asks before someone is removed from a company.
func RemoveMember(member accounts.Member, lost accounts.Credentials, back string) Question {
	return Question{
		Title:        "Remove " + member.Name,
		Button:       "Remove member",
		Back:         back,
		Consequences: []string{member.Name + " will no longer see this company.", credentialsLost("Also,", lost)},
		Stake:        fmt.Sprint(lost),
	}
}

// ChangeOwner asks before someone becomes an owner, or stops being one.
func ChangeOwner(user accounts.User, owner bool, lost accounts.Credentials) Question {
	if owner {
		return Question{
			Title:        "Make " + user.Name + " an owner",
			Button:       "Make owner",
			Back:         "/instance/users",
			Consequences: []string{"An owner can do everything in every company, and can run any command on the workers."},
		}
	}
	return Question{
		Title:        "Remove " + user.Name + " from the owners",
		Button:       "Remove as owner",
		Back:         "/instance/users",
		Consequences: []string{user.Name + " keeps only the roles given in each company.", credentialsLost("Also,", lost)},
		Stake:        fmt.Sprint(lost),
	}
}

// DeleteUser asks before an account is deleted.
func DeleteUser(user accounts.User, lost accounts.Credentials) Question {
	return Question{
		Title:        "Delete the account of " + user.Name,
		Button:       "Delete account",
		Back:         "/instance/users",
		Consequences: []string{user.Email + " will no longer sign in. Their issues and comments stay.", credentialsLost("Also,", lost)},
		Stake:        fmt.Sprint(lost),
	}
}

// RevokeToken asks before a token is revoked.
func RevokeToken(token accounts.Token, back string) Question {
	return Question{
		Title:        "Revoke " + token.Name,
		Button:       "Revoke token",
		Back:         back,
		Consequences: []string{"Whatever uses this token stops working at once."},
	}
}

// AllowUnconfined asks an owner to accept commands that nothing keeps from Docket's data.
func AllowUnconfined() Question {
	return Question{
		Title:  "Let commands run unconfined",
		Button: "Accept the risk",
		Back:   "/instance/workers",
		Consequences: []string{
			"A worker that cannot confine a command runs it as Docket's own user.",
			"Such a command can read and change all that Docket can: every company's issues, secrets and tokens. " +
				"So can anyone who is able to talk its agent into it.",
		},
	}
}

// DeleteComment asks before a comment is deleted.
func DeleteComment(back string) Question {
	return Question{
		Title:        "Delete the comment",
		Button:       "Delete comment",
		Back:         back,
		Consequences: []string{"Its text is gone for good, and later runs do not get it. The activity says that it was deleted."},
	}
}

// DeleteAgent counts what an agent has, and offers its work to one of the others.
func DeleteAgent(agent agents.Agent, has agents.Belongings, others agents.Names, back string) Question {
	question := Question{
		Title:  "Delete " + agent.Name,
		Button: "Delete agent",
		Back:   back,
		Stake:  fmt.Sprint(has.Schedules, has.Tokens),
	}
	add := func(n int64, noun, format string) {
		if n > 0 {
			question.Consequences = append(question.Consequences, fmt.Sprintf(format, words.Count(n, noun)))
		}
	}
	question.Consequences = []string{"Its settings and secrets are gone for good."}
	add(has.Running, "run", "It has %s under way, which will be stopped.")
	add(has.Waiting, "waiting issue", "It has %s.")
	add(has.Schedules, "schedule", "It has %s, which will be paused unless another agent takes over.")
	add(has.Tokens, "token", "It has %s, which will stop working.")
	add(has.Finished, "finished issue", "Its name stays in the runs and the history of %s.")
	if has.Running+has.Waiting+has.Schedules > 0 {
		question.choices = func(form Form) templ.Component {
			heir := form.field("heir", "Give its unfinished issues and its schedules to", "")
			return selectField(heir, agentOptions("Nobody: leave them unassigned", others))
		}
	}
	return question
}

// DeleteSchedule asks before a schedule is deleted, and what becomes of its seeded issues.
func DeleteSchedule(schedule schedules.Schedule, seeded int, back string) Question {
	question := Question{
		Title:        "Delete the schedule",
		Button:       "Delete schedule",
		Back:         back,
		Consequences: []string{"“" + schedule.Title + "” and its log will be gone. The issues that it made stay."},
		Stake:        strconv.Itoa(seeded),
	}
	if seeded > 0 {
		question.choices = func(form Form) templ.Component {
			treatment := form.field("seeded", seededQuestion(seeded), "")
			treatment.Value = cmp.Or(treatment.Value, string(wire.KeepSeeded))
			return radioList(treatment, []option{{"keep", "Leave them to run"}, {"cancel", "Cancel them"}})
		}
	}
	return question
}

func seededQuestion(n int) string { return words.Count(n, "seeded issue") + " not yet started" }
