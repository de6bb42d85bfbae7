package architecture

import (
	"go/ast"
	"go/parser"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// declared returns a file's top-level names, with methods as Type.method.
func declared(t *testing.T, path string) (names []string) {
	ast.Inspect(parse(t, path, parser.SkipObjectResolution), func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			name := n.Name.Name
			if n.Recv != nil {
				name = strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*") + "." + name
			}
			names = append(names, name)
		case *ast.TypeSpec:
			names = append(names, n.Name.Name)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names = append(names, name.Name)
			}
		default:
			return true
		}
		return false
	})
	return names
}

func TestThePagesNamesAreInTheFilesThatItSays(t *testing.T) {
	page := read(t, filepath.Join(root, "docs/architecture.md"))
	// As in "`a`, `b` and `c` in `folder/file.go`".
	citations := regexp.MustCompile("((?:`[\\w.]+`(?:, | and )?)+) in `([\\w/]+\\.go)`").FindAllStringSubmatch(page, -1)
	require.Greater(t, len(citations), 30)
	for _, citation := range citations {
		names := declared(t, filepath.Join(root, citation[2]))
		for _, name := range regexp.MustCompile("`([\\w.]+)`").FindAllStringSubmatch(citation[1], -1) {
			assert.Contains(t, names, name[1], citation[2])
		}
	}
	for _, path := range regexp.MustCompile("`(\\w+/[\\w/.]+)`").FindAllStringSubmatch(page, -1) {
		_, err := os.Stat(filepath.Join(root, path[1]))
		assert.NoError(t, err)
	}
}
