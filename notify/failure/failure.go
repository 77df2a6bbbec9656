// Package failure lets the error of a delivery say when to try again.
package failure

import "time"

// Error is a failed delivery about which the receiver gave advice.
// Any other error is retried with back-off.
type Error struct {
	Cause      error
	Permanent  bool          // waiting will not help
	Partial    bool          // some readers may have it, so only a person may send it again
	RetryAfter time.Duration // how long the receiver asked to be left alone
}

func (e *Error) Error() string { return e.Cause.Error() }

func (e *Error) Unwrap() error { return e.Cause }
