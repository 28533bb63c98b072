package git

import (
	"bufio"
	"strings"
	"testing"
)

func FuzzReadObject(f *testing.F) {
	for _, seed := range []string{"abc blob 3\nxyz\n", "abc blob 30\n" + strings.Repeat("x", 30) + "\n", "a b missing\n", "abc blob -1\n", "abc blob 99999999999\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, out string) {
		const limit = 8
		object, err := readObject(bufio.NewReader(strings.NewReader(out)), limit)
		if err != nil {
			return
		}
		_, body, _ := strings.Cut(out, "\n")
		if int64(len(body)) <= object.Size || string(object.Data) != body[:min(object.Size, limit)] {
			t.Fatalf("%q gave %+v", out, object)
		}
	})
}
