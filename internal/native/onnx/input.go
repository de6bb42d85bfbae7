package onnx

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

const leastSide, maxSide = 32, 2048

// inputSize reads the shape of a model's first input, which OpenCV 4.6 does not tell.
func inputSize(model []byte) (width, height int, err error) {
	// In onnx.proto: ModelProto.graph, .input, .type, .tensor_type and .shape.
	message := model
	for _, number := range []protowire.Number{7, 11, 2, 1, 2} {
		found := fields(message, number, protowire.BytesType)
		if len(found) == 0 {
			return 0, 0, errors.New("not an ONNX model, or cut off")
		}
		message = found[0]
	}
	var shape []uint64 // 0 where a size is left open
	for _, dimension := range fields(message, 1, protowire.BytesType) {
		var size uint64
		for _, value := range fields(dimension, 1, protowire.VarintType) {
			size, _ = protowire.ConsumeVarint(value)
		}
		shape = append(shape, size)
	}
	if len(shape) != 4 || shape[1] != 3 || min(shape[2], shape[3]) < leastSide || max(shape[2], shape[3]) > maxSide {
		return 0, 0, fmt.Errorf("its input is %v, and must be [1 3 height width] with fixed sides from %d to %d", shape, leastSide, maxSide)
	}
	return int(shape[3]), int(shape[2]), nil
}

// fields returns each value of one field of a protobuf message, up to any damage.
func fields(message []byte, number protowire.Number, kind protowire.Type) (values [][]byte) {
	for len(message) > 0 {
		n, k, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		if n == number && k == kind {
			_, _, tag := protowire.ConsumeTag(message)
			value := message[tag:size]
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			values = append(values, value)
		}
		message = message[size:]
	}
	return values
}
