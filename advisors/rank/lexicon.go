package rank

import (
	_ "embed" // for the word lists
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed common.txt
	commonWords string
	//go:embed wording.txt
	wording string
)

// lexicon is what the ranker knows of English without a library.
type lexicon struct {
	// common holds the weight of each word that says little.
	common map[Term]float64
	// related leads from everyday wording to the words that skills use.
	related map[Term][]Term
}

var loadLexicon = sync.OnceValue(buildLexicon)

func buildLexicon() lexicon {
	var a Analyzer
	terms := func(text string) (out []Term) {
		for word := range strings.FieldsSeq(text) {
			out = append(out, hash(a.stem(word)))
		}
		return out
	}
	lex := lexicon{common: make(map[Term]float64, 512), related: make(map[Term][]Term, 512)}
	paragraphs := strings.Split(strings.ReplaceAll(commonWords, "\r", ""), "\n\n")
	for _, t := range terms(paragraphs[2]) {
		lex.common[t] = workWordWeight
	}
	for _, t := range terms(paragraphs[1]) {
		lex.common[t] = chatWordWeight
	}
	for line := range strings.Lines(wording) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		left, right, oneWay := strings.Cut(line, ">")
		from := terms(left)
		to := from
		if oneWay {
			to = terms(right)
		}
		for _, t := range from {
			for _, other := range to {
				if other != t && !slices.Contains(lex.related[t], other) {
					lex.related[t] = append(lex.related[t], other)
				}
			}
		}
	}
	return lex
}

// A slip is looked for in words of these lengths: shorter ones are a letter away from too many others.
const (
	minSlipLength = 5
	maxSlipLength = 20
)

// spellings returns the words of a document's names, triggers and description that a slip could be meant for.
func spellings(d Document) []string {
	var out []string
	for _, text := range slices.Concat(d.Names, d.Triggers, d.Keywords, []string{d.Description}) {
		for word := range words(text) {
			if maySlip(word) && !stopWords()[word] {
				out = append(out, word)
			}
		}
	}
	slices.Sort(out)
	return slices.Compact(out)
}

func maySlip(word string) bool {
	return len(word) >= minSlipLength-1 && len(word) <= maxSlipLength && !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' })
}

// isSlip reports whether typed is meant with a letter added, dropped or changed, or with two swapped. A changed letter
// counts only in a longer word: in a short one it mostly makes another word.
func isSlip(typed, meant string) bool {
	long := len(typed) > minSlipLength+1
	for typed != "" && meant != "" && typed[0] == meant[0] {
		typed, meant = typed[1:], meant[1:]
	}
	switch {
	case len(typed) == len(meant)+1:
		return typed[1:] == meant
	case len(typed)+1 == len(meant):
		return typed == meant[1:]
	case len(typed) != len(meant) || typed == "":
		return false
	}
	return long && typed[1:] == meant[1:] || len(typed) > 1 && typed[0] == meant[1] && typed[1] == meant[0] && typed[2:] == meant[2:]
}
