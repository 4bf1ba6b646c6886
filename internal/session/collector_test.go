package session

import "testing"

func TestTheHeapGrowsLessAsItGetsLarge(t *testing.T) {
	for _, c := range []struct {
		liveMiB int64
		settled bool
		want    int
	}{{0, false, 100}, {50, false, 100}, {50, true, 30}, {184, false, 25}, {184, true, 25}, {4000, false, 12}} {
		if got := heapGrowth(c.liveMiB<<20, c.settled); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
