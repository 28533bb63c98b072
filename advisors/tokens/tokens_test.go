package tokens

import (
	"strings"
	"testing"
)

func TestCount(t *testing.T) {
	Warm()
	for text, want := range map[string]int{
		"":              0,
		"hello world":   2,
		"Hello, world!": 4,
		"1234567":       3, // digits go in threes
		"你好":            1,
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			if got := Count(text); got != want {
				t.Errorf("Count(%q) = %d, want %d", text, got, want)
			}
		})
	}
}

func TestCountOddText(t *testing.T) {
	for _, text := range []string{"\xff\xfe\x00", "<|endoftext|>", strings.Repeat("a", 100_000)} {
		if got := Count(text); got < 2 || got > 3*len(text) {
			t.Errorf("Count(%.20q) = %d", text, got)
		}
	}
}
