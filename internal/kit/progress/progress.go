// Package progress lets a stage say what it is about to do, so that a
// supervisor knows whom to suspect of a crash and how long to wait.
package progress

import "time"

// Step is one announcement.
type Step struct {
	Trial   int           // its place in the request
	Role    string        // what the kernel is to the trial, if it is not the trial's own
	Doing   string        // as in "the process died while ..."
	Limit   time.Duration // none if 0
	Timeout time.Duration // the setting behind Limit, if launches are announced
}

// CompileLimit is the longest that a driver may take to open a device or to compile.
const CompileLimit = 10 * time.Minute

// An Announcer receives steps.
type Announcer func(Step)

// For returns an announcer whose steps belong to one trial.
func (announce Announcer) For(trial int, role string) Announcer {
	return func(s Step) {
		s.Trial = trial
		s.Role = role
		announce(s)
	}
}

// Doing announces work that must end within a limit, or that has none if the limit is 0.
func (announce Announcer) Doing(what string, limit time.Duration) {
	announce(Step{Doing: what, Limit: limit})
}

// Launching announces launches, of which one may take the whole timeout. The allowance is for all else.
func (announce Announcer) Launching(timeout, allowance time.Duration) {
	announce(Step{Doing: "running the kernel", Timeout: timeout, Limit: timeout + allowance})
}
