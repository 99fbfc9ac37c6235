package depth

import (
	"math"
	"slices"
	"time"
)

// Waits is a histogram of how long issues waited to start. Unlike
// percentiles, histograms can be added up. A bucket is 9% wide.
type Waits map[bucket]int64

type bucket struct{ level, index int64 }

// bucketsPerDoubling is also in the RunActivity query.
const bucketsPerDoubling = 8

// Observe counts n starts at a level that waited so long.
func (w *Waits) Observe(level int, wait time.Duration, n int64) {
	w.add(bucket{int64(level), int64(math.Round(bucketsPerDoubling * math.Log2(max(float64(wait.Milliseconds()), 1))))}, n)
}

func (w *Waits) add(b bucket, n int64) {
	if n == 0 {
		return
	}
	if *w == nil {
		*w = make(Waits)
	}
	(*w)[b] += n
}

// Quantile returns the wait, in seconds, within which the given share of a
// level's issues started. It is nil if none did.
func (w Waits) Quantile(level int, share float64) *float64 {
	var indexes []int64
	var total int64
	for b, n := range w {
		if b.level == int64(level) {
			indexes, total = append(indexes, b.index), total+n
		}
	}
	slices.Sort(indexes)
	var seen int64
	for _, index := range indexes {
		if seen += w[bucket{int64(level), index}]; float64(seen) >= share*float64(total) {
			return new(math.Round(math.Exp2(float64(index)/bucketsPerDoubling)) / 1000)
		}
	}
	return nil
}

func (w Waits) pack() []int64 {
	packed := make([]int64, 0, 3*len(w))
	for b, n := range w {
		packed = append(packed, b.level, b.index, n)
	}
	return packed
}

func unpackWaits(packed []int64) (w Waits) {
	for triple := range slices.Chunk(packed, 3) {
		w.add(bucket{triple[0], triple[1]}, triple[2])
	}
	return w
}
