package outline

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"github.com/unstick-k8s/unstick/internal/view"
)

// Query is a filter's words, all of which must match. A word is matched fuzzily only if no
// candidate contains it, because on a large board a fuzzy match finds nearly everything.
type Query struct{ words []word }

type word struct {
	text           string
	negated, fuzzy bool
}

// Search returns the indexes of the candidates that match, in order. Each candidate is a list of
// fields, and a word must match within one of them. A word that begins with ! excludes.
func Search(text string, candidates [][]string) (Query, []int) {
	var query Query
	failed := make([]bool, len(candidates))
	for _, typed := range strings.Fields(strings.ToLower(text)) {
		var w word
		if w.text, w.negated = strings.CutPrefix(typed, "!"); w.text == "" {
			continue
		}
		w.fuzzy = !w.negated && !slices.ContainsFunc(candidates, w.matches)
		for i, fields := range candidates {
			failed[i] = failed[i] || w.matches(fields) == w.negated
		}
		query.words = append(query.words, w)
	}
	var matches []int
	for i := range candidates {
		if !failed[i] {
			matches = append(matches, i)
		}
	}
	return query, matches
}

func (w word) matches(fields []string) bool {
	if w.fuzzy {
		return len(fuzzy.FindNoSort(w.text, fields)) > 0
	}
	return slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(strings.ToLower(field), w.text) })
}

// Fuzzy reports whether some word was found only as scattered letters.
func (q Query) Fuzzy() bool {
	return slices.ContainsFunc(q.words, func(w word) bool { return w.fuzzy })
}

// Offsets returns the byte offsets in text of the letters that match.
func (q Query) Offsets(text string) []int {
	var offsets []int
	for _, w := range q.words {
		switch {
		case w.negated:
		case w.fuzzy:
			for _, match := range fuzzy.FindNoSort(w.text, []string{text}) {
				offsets = append(offsets, match.MatchedIndexes...)
			}
		default:
			offsets = append(offsets, Occurrences(text, w.text)...)
		}
	}
	return offsets
}

// Occurrences returns the byte offsets covered by each occurrence of a phrase, in any letter case.
func Occurrences(text, phrase string) []int {
	var offsets []int
	for start := 0; start+len(phrase) <= len(text); start++ {
		if strings.EqualFold(text[start:start+len(phrase)], phrase) {
			for i := range len(phrase) {
				offsets = append(offsets, start+i)
			}
		}
	}
	return offsets
}

func applyFilter(entries []*view.Entry, filter string) (Query, []*view.Entry) {
	if strings.TrimSpace(filter) == "" {
		return Query{}, entries
	}
	query, matches := Search(filter, view.SearchFields(entries))
	kept := make([]*view.Entry, len(matches))
	for i, match := range matches {
		kept[i] = entries[match]
	}
	return query, kept
}
