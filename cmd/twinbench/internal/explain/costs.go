package explain

import (
	"cmp"
	"fmt"
	"slices"
)

// cost is something that kernels spend their time on.
type cost struct {
	quantity
	cycles float64 // that a compute unit needs for one, roughly: enough to tell a large difference from a small one
	what   string  // reads on from "has more"

	// detail, which may be nil, tells more of the difference, or returns "".
	detail func(slow, fast []kernel) string
}

var costs = []cost{
	{lanes.only(atomics), 2, "atomic operations", nil},
	{collisions, 1, "atomic operations that meet another of their warp at one address", nil},
	{globalRequests.only(loads), 1, "loads from global memory", otherLoads},
	{globalRequests.only(stores), 1, "stores to global memory", nil},
	{sectors.only(plainAccess), 0.25, "32-byte sectors of global memory to move", scattering},
	{sharedRequests, 1, "accesses to local (shared) memory", nil},
	{bankConflicts, 1, "bank conflicts in local (shared) memory", nil},
	{constantConflicts, 1, "replays of constant loads whose lanes read different addresses", nil},
	{privateRequests, 1, "accesses to private arrays", nil},
	{warps.only(doubles), 0.5, "float64 instructions", nil},
	{warps.only(widenings), 4, "conversions from float32 to float64", nil},
	{warps.only(exact), 2, "exact divisions and roots", nil},
	{warps.only(integerDivision), 5, "integer divisions", nil},
	{warps.only(barriers), 1, "barriers", nil},
	{work, 0.25, "instructions to run", extraWork},
}

// executedCauses says what the slower side does more of, the costliest first.
// A difference must be worth a good part of the gap.
func (g gap) executedCauses() []string {
	slow, fast := g.slow.kernels, g.fast.kernels
	var cycles float64
	for _, c := range costs {
		cycles += c.cycles * c.total(fast...)
	}
	extra := func(c cost) float64 { return c.cycles * (c.total(slow...) - c.total(fast...)) }
	ranked := slices.Clone(costs)
	slices.SortStableFunc(ranked, func(a, b cost) int { return cmp.Compare(extra(b), extra(a)) })
	least := max(cycles*min(g.ratio-1, 1)/5, extra(ranked[0])/3)

	const most, samplingError = 3, 1.05
	causes := []string{g.swapLoop()}
	for _, c := range ranked[:most] {
		if extra(c) > least && c.total(slow...) > samplingError*c.total(fast...) {
			causes = append(causes, g.slow.Device.ID+" "+c.spell(slow, fast))
		}
	}
	return causes
}

func (c cost) spell(slow, fast []kernel) string {
	text := fmt.Sprintf("has more %s: %s against %s", c.what, amount(c.total(slow...)), amount(c.total(fast...)))
	text += c.busiestLine(slow)
	if c.detail != nil && c.detail(slow, fast) != "" {
		text += "; " + c.detail(slow, fast)
	}
	return text
}

// swapLoop says that the slower side retries where the faster does not. Its cost cannot be
// counted, since the simulator runs one group at a time and on a card they all contend.
func (g gap) swapLoop() string {
	slow, fast := g.slow.kernels, g.fast.kernels
	tries, updates := lanes.only(swaps).total(slow...), lanes.only(atomics).total(fast...)
	if tries == 0 || updates == 0 || warps.only(swaps).total(fast...) > 0 {
		return ""
	}
	return fmt.Sprintf("%s retries a compare-and-swap%s where the other makes one atomic update: "+
		"%s tries against %s updates with each group running alone, and more on the card, where all contend",
		g.slow.Device.ID, lanes.only(swaps).busiestLine(slow), amount(tries), amount(updates))
}

func otherLoads(slow, fast []kernel) string {
	lost := globalRequests.only(loads).total(slow...) - globalRequests.only(loads).total(fast...)
	makesUp := func(q quantity) bool { return q.total(fast...)-q.total(slow...) > lost/2 }
	switch {
	case makesUp(constantRequests):
		return "the other reads these from constant memory"
	case makesUp(sharedRequests):
		return "the other reads these from local (shared) memory"
	case warps.only(vectorAccess).total(fast...) > 2*warps.only(vectorAccess).total(slow...):
		return "the other loads vectors"
	}
	return ""
}

func scattering(slow, fast []kernel) string {
	each := func(kernels []kernel) float64 {
		return sectors.only(plainAccess).per(globalRequests.only(plainAccess), kernels...)
	}
	return when(each(slow) > 1.1*each(fast),
		fmt.Sprintf("its accesses are scattered over %.1f sectors a request, against %.1f", each(slow), each(fast)))
}

func extraWork(slow, fast []kernel) string {
	if idle, against := idleShare(slow...), idleShare(fast...); idle > against+0.1 {
		return fmt.Sprintf("%s of its lanes are idle, against %s", percent(idle), percent(against))
	}
	extra := func(c class) float64 { return work.only(c).total(slow...) - work.only(c).total(fast...) }
	c := slices.MaxFunc(classes[1:], func(a, b class) int { return cmp.Compare(extra(a), extra(b)) })
	return when(extra(c) > 0, fmt.Sprintf("the largest difference is in %s, %s against %s",
		c.name, amount(work.only(c).total(slow...)), amount(work.only(c).total(fast...))))
}
