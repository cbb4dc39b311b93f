package explain

import (
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// gap is two sides whose times differ enough to explain.
type gap struct {
	slow, fast Side
	ratio      float64 // at least 1
}

// gapBetween returns the gap between a side and its baseline, if it is certain or else large.
func gapBetween(baseline, s Side) (gap, bool) {
	ratio := s.Row.Ratio.Value
	certain := s.Row.Verdict == results.Faster || s.Row.Verdict == results.Slower
	large := max(ratio, 1/ratio) > 1.1
	if ratio < 1 {
		return gap{slow: baseline, fast: s, ratio: 1 / ratio}, certain || large
	}
	return gap{slow: s, fast: baseline, ratio: ratio}, certain || large
}

// causes looks for what the slower side has and the faster has not.
func (g gap) causes() []string {
	id := g.slow.Device.ID
	if !g.slow.Device.SameCard(g.fast.Device) {
		const format = "%s is another device than %s, so the gap says nothing about the APIs"
		return append(g.arithmeticCauses(), fmt.Sprintf(format, id, g.fast.Device.ID))
	}
	var causes []string
	if g.withinLaunchCost() {
		causes = append(causes, id+" loses only about what launching costs, which differs between the APIs")
	}
	causes = append(causes, g.arithmeticCauses()...)
	if g.slow.counted() && g.fast.counted() {
		causes = append(causes, g.executedCauses()...)
	}
	for i := range min(len(g.slow.kernels), len(g.fast.kernels)) {
		for _, difference := range differences(g.slow.kernels[i], g.fast.kernels[i], g.slow.Device.ComputeUnits) {
			causes = append(causes, id+" "+difference)
		}
	}
	return causes
}

func (g gap) withinLaunchCost() bool {
	const launchUS = 1.5
	slowUS := g.slow.Row.MedianUS.Value
	lostUS := slowUS - g.fast.Row.MedianUS.Value
	return lostUS < launchUS*float64(len(g.slow.kernels)) || slowUS < 2*g.slow.Row.FloorUS.Value
}

// differences says what the slower of two kernels does otherwise, in phrases that follow its device's id.
func differences(slow, fast kernel, computeUnits int64) []string {
	var phrases []string
	add := func(format string, args ...any) { phrases = append(phrases, fmt.Sprintf(format, args...)) }
	if slow.Geometry.Launched().Product() > fast.Geometry.Launched().Product() {
		add("launches %s work-items, against %s", slow.Geometry.Launched(), fast.Geometry.Launched())
	}
	if fast.PrivateBytes >= 0 && slow.PrivateBytes > fast.PrivateBytes+fast.PrivateBytes/8 {
		add("keeps %d bytes of each work-item outside registers, in arrays or spills, against %d",
			slow.PrivateBytes, fast.PrivateBytes)
	}
	if !slow.hasPTX() || !fast.hasPTX() {
		return phrases
	}
	groupsWait := slow.Geometry.Groups().Product() > residentGroups(slow)*computeUnits
	if fast.Registers > 0 && groupsWait && residentGroups(slow) < residentGroups(fast) {
		add("uses %d registers against %d, so that a compute unit holds %s and not %d",
			slow.Registers, fast.Registers, units.Count(residentGroups(slow), "group"), residentGroups(fast))
	}
	if slow.counted() && fast.counted() { // which tells more than the text of the PTX
		return phrases
	}
	if vectorAccess.count(slow) == 0 && vectorAccess.count(fast) > 0 {
		add("loads and stores single numbers where the other moves vectors")
	}
	if n, m := len(slow.instructions), len(fast.instructions); 4*n > 5*m {
		add("has %d PTX instructions in %s against %d: the compilers unroll, inline or compute addresses differently",
			n, slow.Name, m)
	}
	return phrases
}

// residentGroups returns how many of a kernel's groups fit a compute unit of the cards that run PTX.
func residentGroups(k kernel) int64 {
	const unitRegisters, unitSlots, unitGroups = 65536, 2048, 32
	items := backend.CeilDiv(k.Geometry.Local.Product(), 32) * 32
	registers := backend.CeilDiv(max(k.Registers, 1), 8) * 8
	return min(unitRegisters/(items*registers), unitSlots/items, unitGroups)
}
