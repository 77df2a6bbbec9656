package frontier

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"whatsnew/store"
)

// simulate changes pages at random, at log-normal rates that choose can't see, and returns
// the mean passes from a change to its detection and the longest that any page went unvisited.
func simulate(seed uint64, choose func(pages []int32, checks []store.Check, pass, limit int)) (meanDelay float64, longestWait int) {
	const size, limit, learning, measuring = 1000, 100, 200, 400
	random := rand.New(rand.NewPCG(seed, 0))
	var (
		pages, rates    = make([]int32, size), make([]float64, size)
		checks          = make([]store.Check, size)
		unseen          = make([]float64, size) // changes that wait to be detected
		waited, changes float64
	)
	for n := range pages {
		pages[n], checks[n].Pass = int32(n), 1
		rates[n] = min(0.005*math.Exp(2*random.NormFloat64()), 1)
	}
	for pass := 2; pass < 2+learning+measuring; pass++ {
		if pass == 2+learning {
			waited, changes = 0, 0
		}
		for n, rate := range rates {
			if random.Float64() < rate {
				unseen[n]++
				changes++
			}
		}
		choose(pages, checks, pass, limit)
		for _, n := range pages[:limit] {
			longestWait = max(longestWait, pass-int(checks[n].Pass))
			CountVisit(&checks[n], pass, unseen[n] > 0)
			unseen[n] = 0
		}
		for _, count := range unseen {
			waited += count
		}
	}
	return waited / changes, longestWait
}

func TestABudgetFindsChangesSoonerThanTakingTurns(t *testing.T) {
	inTurn := func(pages []int32, _ []store.Check, pass, limit int) {
		for i := range pages {
			pages[i] = int32((pass*limit + i) % len(pages))
		}
	}
	var ours, theirs float64
	for seed := range uint64(5) {
		delay, longestWait := simulate(seed, byUrgency)
		if longestWait > 70 {
			t.Errorf("seed %d: a page waited for %d passes, where taking turns has it wait for 10", seed, longestWait)
		}
		ours += delay
		delay, _ = simulate(seed, inTurn)
		theirs += delay
	}
	t.Logf("mean delay: %.2f of round-robin's", ours/theirs)
	if ours/theirs > 0.4 {
		t.Error("that is over 0.4")
	}
}

func TestQueueGivesPagesByRankAndThenInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			q     queue
			ranks []rank
		)
		for n := range rapid.IntRange(0, 50).Draw(t, "pages") {
			ranks = append(ranks, rank{
				class(rapid.IntRange(0, 2).Draw(t, "class")), uint8(rapid.IntRange(0, 1).Draw(t, "tier")),
				rapid.Int32Range(0, 2).Draw(t, "depth"),
			})
			q.push(ranks[n], n)
		}
		for i, last := 0, -1; i < len(ranks); i++ {
			n := q.pop()
			if last >= 0 && (ranks[last].compare(ranks[n]) > 0 || ranks[last] == ranks[n] && last >= n) {
				t.Fatalf("page %d (%v) came after page %d (%v)", n, ranks[n], last, ranks[last])
			}
			last = n
		}
		if _, more := q.peek(); more {
			t.Fatal("it gave more than it was given")
		}
	})
}
