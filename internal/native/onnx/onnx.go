// Package onnx runs an image network on OpenCV's DNN module. It does so without gocv,
// through which any fault in the file would end the process.
package onnx

/*
#cgo CXXFLAGS: -std=c++17
#cgo pkg-config: opencv4
#include "onnx.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"unsafe"

	"watchd/internal/datafile"
)

// Networks counts those that are open, in C memory.
var Networks atomic.Int64

// Net is a network with one input, three planes of Width × Height, and one output, Rows × Columns.
type Net struct {
	Width, Height, Rows, Columns int
	// Input is filled before each Forward.
	Input []float32

	c *C.onnx_net
}

// Open loads a network, which the caller closes. Errors start with the path.
func Open(path string) (*Net, error) {
	data, err := datafile.Read(path)
	if opening := (*fs.PathError)(nil); errors.As(err, &opening) {
		return nil, fmt.Errorf("%s: %w", path, opening.Err)
	} else if err != nil {
		return nil, err
	}
	n := &Net{}
	if n.Width, n.Height, err = inputSize(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	n.c = &C.onnx_net{width: C.int(n.Width), height: C.int(n.Height)}
	if C.onnx_open(n.c, (*C.char)(unsafe.Pointer(&data[0])), C.long(len(data))) == 0 {
		return nil, fmt.Errorf("%s: OpenCV cannot run this as a YOLO network of opset 11: %w", path, n.failure())
	}
	n.Rows, n.Columns = int(n.c.rows), int(n.c.columns)
	n.Input = unsafe.Slice((*float32)(n.c.input), 3*n.Width*n.Height)
	Networks.Add(1)
	return n, nil
}

// Forward returns the output row by row, valid until the next call.
func (n *Net) Forward() ([]float32, error) {
	if C.onnx_forward(n.c) == 0 {
		return nil, n.failure()
	}
	return unsafe.Slice((*float32)(n.c.output), int(n.c.rows*n.c.columns)), nil
}

// Close frees the network.
func (n *Net) Close() {
	C.onnx_close(n.c)
	Networks.Add(-1)
}

func (n *Net) failure() error {
	return errors.New(strings.Join(strings.Fields(C.GoString(&n.c.error[0])), " "))
}
