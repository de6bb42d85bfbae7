package web

import (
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

func TestOpenAPIDescribesEveryRouteAndNoOther(t *testing.T) {
	var private, open router
	(&Server{}).routes(&private)
	(&Server{}).openRoutes(&open)
	served := map[string]bool{} // whether it needs no token
	for _, pattern := range private.patterns {
		served[strings.TrimSuffix(pattern, "{$}")] = false
	}
	for _, pattern := range open.patterns {
		if !strings.HasPrefix(pattern, "GET /page/") { // these are cases of /page/{file}
			served[pattern] = true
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
