package views

import (
	"errors"
	"strings"
)

// The limits on Markdown. Without them a few kilobytes can cost gigabytes or minutes.
const (
	// maxMarks bounds inline markup, whose parsing grows with the square of some nestings.
	maxMarks = 5000
	// maxNesting bounds the markers and the indentation that open a line, since each is a level of lists or quotes.
	maxNesting = 64
	// maxCopied bounds the bytes that the uses of link references could copy.
	maxCopied = 16 << 20
	// maxGrowth is how many times larger than its source the HTML may be. One link reference can be used again and again.
	maxGrowth = 12
)

// cheapToParse reports whether parsing takes work in proportion to the text's size.
func cheapToParse(source string) bool {
	var marks, cells, columns, lines, deepest int
	for line := range strings.Lines(source) {
		for _, c := range []byte(line) {
			if strings.IndexByte("*_[<>`|~", c) >= 0 {
				marks++
			}
		}
		content := strings.TrimLeft(line, " \t>+-*.)0123456789")
		deepest = max(deepest, nesting(line[:len(line)-len(content)]))
		lines++
		// A table fills every short row with empty cells, until a blank line ends it.
		columns = max(columns, strings.Count(line, "|"))
		if strings.TrimSpace(line) == "" {
			columns = 0
		}
		cells += columns
	}
	// Each use of a reference copies its definition, which may be most of the text.
	copied := 0
	if strings.Contains(source, "]:") {
		copied = strings.Count(source, "[") * len(source)
	}
	// The parser keeps a record of each open list for each line, blank ones too.
	nestingIsCheap := deepest <= maxNesting && deepest*lines <= 2*len(source)+10_000
	return marks <= maxMarks && nestingIsCheap && cells <= len(source)/2+100 && copied <= maxCopied
}

// nesting estimates the depth of lists and quotes from what opens a line. A run of dashes or digits is one mark.
func nesting(opening string) int {
	return strings.Count(opening, " ") + 4*strings.Count(opening, "\t") + strings.Count(opening, ">")
}

var errTooLong = errors.New("the HTML is too long")

// cappedBuffer refuses to hold more than its room.
type cappedBuffer struct {
	content []byte
	room    int
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.content)+len(p) > b.room {
		return 0, errTooLong
	}
	b.content = append(b.content, p...)
	return len(p), nil
}
