// Package secret keeps passwords, tokens and secret addresses out of logs,
// digests and pages.
package secret

const mask = "••••"

// Text is a value that prints, logs and marshals as a mask.
type Text string

// Reveal returns the value itself, for the one place that sends it.
func (t Text) Reveal() string { return string(t) }

// String returns the mask, or nothing for an empty value.
func (t Text) String() string {
	if t == "" {
		return ""
	}
	return mask
}

// GoString masks the value under %#v.
func (t Text) GoString() string { return t.String() }

// MarshalText masks the value in JSON, YAML and structured logs.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }
