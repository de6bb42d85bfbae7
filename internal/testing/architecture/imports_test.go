package architecture

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

var (
	libraries = []string{"capture", "detect", "flow", "recognize", "adapt", "viewbridge", "stream", "watch"}
	// plumbing is all of internal that a library may use.
	plumbing = []string{"internal/native/av", "internal/native/conv", "internal/datafile", "internal/native/onnx", "internal/native/vit", "internal/people"}
	// stages are in the order that a frame, and then its event, passes them. The last two call the rest.
	stages = []string{
		"capture", "detect", "flow", "recognize", "adapt", "viewbridge", "internal/people", "watch", "stream", "internal/live/sight", "internal/live/camera",
		"internal/live/learning", "internal/routine/bed", "internal/routine/gait", "internal/routine/days",
		"internal/recording", "internal/alerting/rules", "internal/alerting/store", "internal/alerting/notify", "internal/alerting/alerts", "internal/web", "internal/daemon",
	}
)

func sources(t *testing.T, folder string) []string {
	paths, _ := filepath.Glob(filepath.Join(root, folder, "*.go"))
	require.NotEmpty(t, paths, folder)
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") })
}

func parse(t *testing.T, path string, mode parser.Mode) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, mode)
	require.NoError(t, err)
	return file
}

// reached returns what a package imports on any platform, itself or through watchd's other packages,
// and the file that does so. It reads the files itself, so that go test sees when they change.
func reached(t *testing.T, folder string) (own, outside map[string]string) {
	own, outside = map[string]string{}, map[string]string{}
	for queue := []string{folder}; len(queue) > 0; queue = queue[1:] {
		for _, path := range sources(t, queue[0]) {
			for _, spec := range parse(t, path, parser.ImportsOnly).Imports {
				if name, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "watchd/"); !ours {
					outside[name] = path
				} else if own[name] == "" {
					own[name], queue = path, append(queue, name)
				}
			}
		}
	}
	return own, outside
}

func TestNoStageImportsALaterOne(t *testing.T) {
	for i, stage := range stages {
		own, _ := reached(t, stage)
		for _, later := range stages[i+1:] {
			assert.Empty(t, own[later], "%s reaches %s", stage, later)
		}
	}
}

func TestTheLibrariesKnowNothingOfTheDaemon(t *testing.T) {
	daemons := regexp.MustCompile(`yaml|prometheus|sql|mqtt|websocket|cobra|zap`)
	serving := regexp.MustCompile(`http\.(Handle|\w*Serve|ResponseWriter)`)
	for _, library := range libraries {
		own, outside := reached(t, library)
		for name, path := range own {
			assert.Contains(t, slices.Concat(libraries, plumbing), name, "%s reaches it in %s", library, path)
		}
		for name, path := range outside {
			assert.NotRegexp(t, daemons, name, "%s reaches it in %s", library, path)
		}
		for _, folder := range append(slices.Collect(maps.Keys(own)), library) {
			for _, path := range sources(t, folder) {
				assert.Empty(t, serving.FindString(read(t, path)), "%s serves HTTP", path)
			}
		}
	}
}

func TestEachLibraryHasItsDocAndAnExampleThatRuns(t *testing.T) {
	for _, library := range libraries {
		doc := parse(t, filepath.Join(root, library, "doc.go"), parser.ParseComments).Doc
		assert.Contains(t, doc.Text(), "Package "+library)
		example := read(t, filepath.Join(root, library, "example_test.go"))
		assert.Regexp(t, `(?s)func Example.*// Output:`, example, library)
		assert.NotContains(t, example, "watchd/internal", library)
	}
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
