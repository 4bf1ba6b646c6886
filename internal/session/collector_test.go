package session

import "testing"

func TestTheMemoryLimitStaysWellAboveTheLiveHeap(t *testing.T) {
	for liveMiB, wantMiB := range map[int64]int64{0: 255, 170: 255, 200: 300, 4000: 6000} {
		if got := memoryLimit(liveMiB<<20) >> 20; got != wantMiB {
			t.Errorf("%d MiB live: got %d MiB", liveMiB, got)
		}
	}
}
