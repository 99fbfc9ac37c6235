package recurrence

// CatchUp says which of the occurrences that were missed during downtime are created afterwards.
type CatchUp string

// The choices of catch-up.
const (
	CatchUpLatest CatchUp = "latest"
	CatchUpAll    CatchUp = "all"
	CatchUpNone   CatchUp = "none"
)

// CatchUps lists the choices of catch-up.
var CatchUps = []CatchUp{CatchUpLatest, CatchUpAll, CatchUpNone}

// Overlap says what an occurrence does while the issue of the one before is unfinished.
type Overlap string

// The choices of overlap.
const (
	OverlapQueue Overlap = "queue"
	OverlapSkip  Overlap = "skip"
)

// Overlaps lists the choices of overlap.
var Overlaps = []Overlap{OverlapQueue, OverlapSkip}
