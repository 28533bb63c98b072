package streak

import (
	"slices"
	"strings"
	"unicode"
)

// maxSymbol is the length in bytes past which a word is taken for data.
const maxSymbol = 80

// Symbol returns the one name that a search pattern looks for, such as ParseURL
// for `func ParseURL\(`. It is "" for a phrase, or for several names.
func Symbol(pattern string) string {
	if len(pattern) > 4*maxSymbol {
		return ""
	}
	for _, swap := range [][2]string{{`(?i)`, " "}, {`\b`, " "}, {`\s`, " "}, {`\w`, " "}, {`.*`, " "}, {`.+`, " "}, {`\.`, "."}} {
		pattern = strings.ReplaceAll(pattern, swap[0], swap[1])
	}
	var symbol string
	for word := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune(".:-", r) }) {
		word = strings.Trim(word, ".:-")
		switch {
		case word == "" || isKeyword(word):
		case len(word) < 2 || len(word) > maxSymbol || unicode.IsDigit(rune(word[0])):
			return ""
		case symbol == "":
			symbol = word
		case fold(word) != fold(symbol):
			return ""
		}
	}
	return symbol
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// isKeyword reports whether a word introduces a definition in a common language.
func isKeyword(word string) bool {
	return slices.Contains([]string{
		"async", "class", "const", "def", "define", "enum", "export", "fn", "fun", "func", "function", "impl", "import",
		"interface", "let", "module", "pub", "public", "static", "struct", "trait", "type", "var", "void",
	}, word)
}

// fold makes parseURL, parse_url and parse-url the same.
func fold(symbol string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, symbol)
}
