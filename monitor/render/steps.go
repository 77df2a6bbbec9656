package render

import "whatsnew/monitor/secret"

// Action is what a step does.
type Action string

// The actions.
const (
	Click  Action = "click"
	Fill   Action = "fill"
	Wait   Action = "wait"
	Scroll Action = "scroll"
)

// Step is one thing that is done to a page before it is read.
type Step struct {
	Action Action
	Target string      // a CSS selector; for Scroll, also "end"
	With   secret.Text // what Fill types
}
