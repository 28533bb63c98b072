package policies

import "time"

// Duration is a length of time, written as 90s or 2m.
type Duration time.Duration

// MarshalText spells the duration as it is written in a file.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText undoes MarshalText.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}
