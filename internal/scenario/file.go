// Package scenario runs plain-text cases against a real server and real clients. docs/scenarios.md has the format.
package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Case is a run of lines on a fresh world.
type Case struct {
	File, Title string
	lines       []line
}

type line struct {
	number int
	words  []string
	// result is what follows "->", and secretFrom the player after "secret". Either may be empty.
	result, secretFrom string
}

// Load reads every *.txt in a folder. It fails if there is no case.
func Load(folder string) (cases []*Case, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".txt") {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		parsed, err := Parse(path, data)
		if err != nil {
			return nil, err
		}
		cases = append(cases, parsed...)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no *.txt file", folder)
	}
	return cases, nil
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Parse splits a file into cases.
func Parse(file string, data []byte) (cases []*Case, err error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for i, content := range strings.Split(newlines.Replace(text), "\n") {
		content, _, _ = strings.Cut(content, "#")
		switch title, isTitle := strings.CutPrefix(strings.TrimSpace(content), "=="); {
		case isTitle:
			cases = append(cases, &Case{File: file, Title: strings.TrimSpace(title)})
		case title == "":
		case len(cases) == 0:
			return nil, fmt.Errorf("%s:%d: want \"== title\" first, got %q", file, i+1, title)
		default:
			last := cases[len(cases)-1]
			last.lines = append(last.lines, parseLine(i+1, content))
		}
	}
	if len(cases) == 0 || slices.ContainsFunc(cases, func(c *Case) bool { return len(c.lines) == 0 }) {
		return nil, fmt.Errorf("%s: it has no case, or a case with no lines", file)
	}
	return cases, nil
}

func parseLine(number int, content string) line {
	l := line{number: number, words: strings.Fields(content)}
	if last := len(l.words) - 1; last >= 2 && l.words[last-1] == "->" {
		l.result, l.words = l.words[last], l.words[:last-1]
	}
	if len(l.words) > 2 && l.words[0] == "secret" {
		l.secretFrom, l.words = l.words[1], l.words[2:]
	}
	return l
}

// CutsLink reports whether the case needs a link that can lose packets.
func (c *Case) CutsLink() bool {
	return slices.ContainsFunc(c.lines, func(l line) bool { return l.words[0] == "link" })
}
