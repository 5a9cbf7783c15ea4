package doctest

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rowsOf numbers the folders that the first column of a section's table names. A bare name lies beside the one before it,
// beneath that, or in base.
func rowsOf(t *testing.T, page, heading, base string) map[string]int {
	_, section, found := strings.Cut(page, "\n## "+heading+"\n")
	require.True(t, found, heading)
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile(`(?m)^\| ([^|]*)`).FindAllStringSubmatch(section, -1) {
		if strings.TrimSpace(cell[1]) == "root" {
			rows["."] = row
		}
		first := ""
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell[1], -1) {
			folder := firstFolder(path.Join(base, name[1]), path.Join(path.Dir(first), name[1]), path.Join(first, name[1]))
			require.NotEmpty(t, folder, "the table names %s, which is no folder", name[1])
			rows[folder] = row
			if first == "" {
				first = folder
			}
		}
	}
	return rows
}

func firstFolder(candidates ...string) string {
	for _, candidate := range candidates {
		if info, err := os.Stat(filepath.Join(root, candidate)); err == nil && info.IsDir() {
			return candidate
		}
	}
	return ""
}

// rowOf goes by the nearest folder above a package that has a row.
func rowOf(rows map[string]int, folder string) (row int, listed bool) {
	for {
		row, listed = rows[folder]
		folder = path.Dir(folder)
		if listed || folder == "." {
			return row, listed
		}
	}
}

func TestImportsPointDownTheTablesOfTheArchitecture(t *testing.T) {
	const module = "github.com/sightline/sightline"
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	require.NoError(t, err)
	packages, cluster := rowsOf(t, string(page), "Packages", ""), rowsOf(t, string(page), "A cluster", "cluster/internal")
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	require.NoError(t, err)
	folderOf := func(importPath string) string { return path.Clean("." + strings.TrimPrefix(importPath, module)) }
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := folderOf(paths[0])
		_, listed := rowOf(packages, from)
		assert.True(t, listed, "the table lacks %s", from)
		for _, imported := range paths[1:] {
			for _, rows := range []map[string]int{packages, cluster} {
				upper, fromListed := rowOf(rows, from)
				lower, toListed := rowOf(rows, folderOf(imported))
				if strings.HasPrefix(imported, module) && fromListed && toListed {
					assert.LessOrEqual(t, upper, lower, "%s imports %s", from, folderOf(imported))
				}
			}
		}
	}
}
