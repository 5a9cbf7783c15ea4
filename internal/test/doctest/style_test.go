package doctest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The header of an if or a switch may declare variables, or set err. Any other statement gets a line of its own.
func TestNoHeaderHidesASideEffect(t *testing.T) {
	files := token.NewFileSet()
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "node_modules") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if header := headerOf(node); header != nil && !onlyDeclares(header) {
				assert.Fail(t, "put this statement on a line of its own", files.Position(header.Pos()).String())
			}
		}
		return nil
	}))
}

func headerOf(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	case *ast.TypeSwitchStmt:
		return node.Init
	}
	return nil
}

func onlyDeclares(header ast.Stmt) bool {
	assignment, isAssignment := header.(*ast.AssignStmt)
	return isAssignment && (assignment.Tok == token.DEFINE || !slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool {
		name, isName := target.(*ast.Ident)
		return !isName || name.Name != "err" && name.Name != "_"
	}))
}
