package depth

import (
	"math"
	"slices"
	"time"
)

// Waits is a histogram, for each level, of how long issues waited to start.
// Unlike percentiles, histograms can be added up. A bucket is 9% wide.
type Waits [4][]int64

// bucketsPerDoubling is also in the RunActivity query.
const bucketsPerDoubling = 8

// Observe counts a start at a level that waited so long.
func (w *Waits) Observe(level int, wait time.Duration) {
	w.add(level, int(math.Round(bucketsPerDoubling*math.Log2(max(float64(wait.Milliseconds()), 1)))), 1)
}

func (w *Waits) add(level, bucket int, n int64) {
	if missing := bucket + 1 - len(w[level]); missing > 0 {
		w[level] = append(w[level], make([]int64, missing)...)
	}
	w[level][bucket] += n
}

// Quantile returns the wait, in seconds, within which the given share of a
// level's issues started. It is nil if none did.
func (w *Waits) Quantile(level int, share float64) *float64 {
	var total, seen int64
	for _, n := range w[level] {
		total += n
	}
	for bucket, n := range w[level] {
		seen += n
		if n > 0 && float64(seen) >= share*float64(total) {
			return new(math.Round(math.Exp2(float64(bucket)/bucketsPerDoubling)) / 1000)
		}
	}
	return nil
}

// pack lists the buckets that are not empty, as (level, bucket, count).
func (w *Waits) pack() []int64 {
	packed := []int64{}
	for level, buckets := range w {
		for bucket, n := range buckets {
			if n > 0 {
				packed = append(packed, int64(level), int64(bucket), n)
			}
		}
	}
	return packed
}

func (w *Waits) addPacked(packed []int64) {
	for triple := range slices.Chunk(packed, 3) {
		w.add(int(triple[0]), int(triple[1]), triple[2])
	}
}
