package inspect

import "github.com/twinbench/twinbench/internal/program/cudart"

// earlyCopy took a buffer to the host before any launch was given it. Only the rest of the run tells whether the launch
// is missing, comes too late, or is followed by a copy that replaces this one.
type earlyCopy struct {
	*cudart.Copy
	entry      *Entry
	mistake    Mistake
	name       string // the buffer's
	replacedBy string // the later copy, or ""
}

// noteReplacement looks for early copies that a copy to the host does again, now that a launch has had the buffer.
// One at the same line is a loop's, whose results are then always a turn behind.
func (i *inspector) noteReplacement(call *cudart.Call) {
	if i.historyOf(call.Copy.From.In.Allocation).user == nil {
		return
	}
	for _, early := range i.early {
		if early.replacedBy != "" || !early.isCoveredBy(call.Copy) {
			continue
		}
		if subject := i.source.spellCall(call); subject != early.entry.Subject {
			early.replacedBy = subject
		}
	}
}

func (early *earlyCopy) isCoveredBy(c *cudart.Copy) bool {
	return c.From == early.From && c.To == early.To &&
		c.Width >= early.Width && c.Height >= early.Height && c.Depth >= early.Depth
}

// judgeEarlyCopies fails the early copies, but for those that were replaced in a program that ended well.
func (i *inspector) judgeEarlyCopies(programFailed bool) {
	for _, early := range i.early {
		e := early.entry
		if early.replacedBy != "" && e.Failures == 1 && !programFailed {
			const format = "%s takes %s before anything wrote it, and %s takes it again, " +
				"which is right only if the host does not use it in between"
			i.report.note(format, e.Subject, early.name, early.replacedBy)
			continue
		}
		e.add(early.mistake)
		if l := i.historyOf(early.From.In.Allocation).opener; l != nil {
			e.possibly("the copy is too early: %s, is the first that is given %s, and comes after it",
				l.site.Subject, early.name)
		} else {
			e.possibly("a launch is missing, or this is the wrong buffer: no kernel that ran was given %s", early.name)
		}
	}
}
