package doctest

import (
	"go/build"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

var repository = os.DirFS(root)

// read returns the text of each file with an extension, outside the folders that the go command ignores.
func read(t *testing.T, extension string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && ignored.MatchString(entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != extension {
			return err
		}
		text, err := fs.ReadFile(repository, name)
		files[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	}))
	require.NotEmpty(t, files)
	return files
}

var (
	ignored = regexp.MustCompile(`^([._].+|testdata|node_modules)$`)
	fenced  = regexp.MustCompile("(?ms)^[ \t]*```(\\w*)[^\n]*\n(.*?)^[ \t]*```")
	inline  = regexp.MustCompile("`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^)\s]+)|(?m:^\[[^\]]+\]: (\S+))|(?:src|href)="([^"]+)"`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	dropped = regexp.MustCompile(`[^\pL\pN _-]`)
	indent  = regexp.MustCompile(`(?m)^[ \t]+`)
)

// lines starts with a line end, so that one text contains another only as whole lines.
func lines(code string) string { return "\n" + indent.ReplaceAllString(code, "") }

func goBlocks(page string) (blocks []string) {
	for _, match := range fenced.FindAllStringSubmatch(page, -1) {
		if match[1] == "go" || match[1] == "golang" {
			blocks = append(blocks, lines(match[2]))
		}
	}
	return blocks
}

// compiled reports whether CI builds a file: for a server, or for the browser.
func compiled(t *testing.T, name string) bool {
	for _, target := range [][2]string{{"linux", "amd64"}, {"js", "wasm"}} {
		context := build.Default
		context.GOOS, context.GOARCH = target[0], target[1]
		matches, err := context.MatchFile(filepath.Join(root, path.Dir(name)), path.Base(name))
		if require.NoError(t, err); matches {
			return true
		}
	}
	return false
}

func TestEveryGoBlockIsQuotedFromCompiledCode(t *testing.T) {
	var sources []string
	for name, source := range read(t, ".go") {
		if compiled(t, name) {
			sources = append(sources, lines(source))
		}
	}
	code, blocks := strings.Join(sources, "\x00"), 0
	for name, page := range read(t, ".md") {
		for _, block := range goBlocks(page) {
			if blocks++; !strings.Contains(code, block) {
				t.Errorf("%s has a block whose lines are not together in any compiled file:%s", name, block)
			}
		}
	}
	assert.NotZero(t, blocks)
}

func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestRelativeLinksResolve(t *testing.T) {
	pages, links := read(t, ".md"), 0
	for name, page := range pages {
		prose := inline.ReplaceAllString(fenced.ReplaceAllString(page, ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			to, err := url.Parse(strings.Join(match[1:], ""))
			if require.NoError(t, err, name); to.IsAbs() {
				continue
			}
			target := name
			if links++; to.Path != "" {
				target = path.Join(path.Dir(name), to.Path)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s, which is missing", name, to)
			} else if page, isPage := pages[target]; isPage && to.Fragment != "" {
				assert.Contains(t, anchors(page), to.Fragment, "%s links to a heading that %s lacks", name, target)
			}
		}
	}
	assert.NotZero(t, links)
}
