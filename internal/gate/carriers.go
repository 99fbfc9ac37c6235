package gate

import "time"

// The reasons for which nobody would carry out a run.
const (
	NoWorker   Reason = "no_worker"
	NoSlot     Reason = "no_slot"
	Unconfined Reason = "unconfined"
	NotAsking  Reason = "not_asking"
)

func workerPresent(s Snapshot) Decision {
	if s.Agent.Pulls || s.Workers.Present {
		return room(Unlimited)
	}
	return closed(NoWorker, "no worker is running", time.Time{})
}

func workerSlots(s Snapshot) Decision {
	if s.Agent.Pulls || s.Workers.FreeSlot {
		return room(Unlimited)
	}
	return closed(NoSlot, "every worker slot is in use", time.Time{})
}

func confinement(s Snapshot) Decision {
	if !s.Agent.RunsCommands || s.Workers.MayRunCommands {
		return room(Unlimited)
	}
	const why = "this system cannot confine its command, which could then reach Docket's data. " +
		"An owner can accept that risk under Instance, Workers, or with --allow-unconfined"
	return closed(Unconfined, why, time.Time{})
}

func agentAsking(s Snapshot) Decision {
	if !s.Agent.Pulls || s.Agent.Asking {
		return room(Unlimited)
	}
	return closed(NotAsking, s.Agent.Name+" takes issues only when it asks for them, and it is not asking", time.Time{})
}
