package detect

import (
	"os"
	"strconv"
)

func tune(name string, value float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return v
	}
	return value
}

var debug = tune("DEBUG", 0)
