package recognize

import (
	_ "embed"
	"sync"
)

//go:embed default.model
var defaultFile []byte

var defaultModel = sync.OnceValues(func() (*Model, error) { return decodeRunnable(defaultFile) })

// Default returns the model that is built in.
func Default() (*Model, error) { return defaultModel() }
