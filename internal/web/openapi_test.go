package web

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"
)

// Description returns the OpenAPI file, once it is found valid.
func Description(t *testing.T) *openapi3.T {
	description, err := openapi3.NewLoader().LoadFromData(openAPI)
	require.NoError(t, err)
	require.NoError(t, description.Validate(t.Context()))
	return description
}

// Patterns returns every route that the router has.
func Patterns() []string { return slices.Sorted(maps.Keys((&Server{}).routes().needs)) }

func TestOpenAPIDescribesEveryRouteAndNoOther(t *testing.T) {
	served := map[string]bool{} // whether it needs no token
	for pattern, need := range (&Server{}).routes().needs {
		if need != nothing || !strings.HasPrefix(pattern, "GET /page/") { // these are cases of /page/{file}
			served[strings.TrimSuffix(pattern, "{$}")] = need == nothing
		}
	}
	described := map[string]bool{}
	for path, item := range Description(t).Paths.Map() {
		for method, operation := range item.Operations() {
			described[method+" "+path] = operation.Security != nil
		}
	}
	require.Equal(t, served, described)
}
