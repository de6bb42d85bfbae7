package detect_test

import (
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"watchd/detect"
)

// message writes a protobuf message from pairs of field number and value.
func message(pairs ...any) (m string) {
	for i := 0; i < len(pairs); i += 2 {
		switch number := protowire.Number(pairs[i].(int)); value := pairs[i+1].(type) {
		case int:
			m += string(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value)))
		case string:
			m += string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
		}
	}
	return m
}

// constantNet returns an ONNX model that takes a 64×64 picture and always answers with the same table.
func constantNet(operator string, rows, columns int, table []float32) string {
	const float, integer = 1, 7
	tensor := func(name string, kind int, values any, shape ...int) string {
		raw, _ := binary.Append(nil, binary.LittleEndian, values)
		m := message(2, kind, 8, name, 9, string(raw))
		for _, size := range shape {
			m += message(1, size)
		}
		return m
	}
	port := func(name string, shape ...int) string {
		var sizes string
		for _, size := range shape {
			sizes += message(1, message(1, size))
		}
		return message(1, name, 2, message(1, message(1, float, 2, sizes)))
	}
	graph := message(
		1, message(1, "picture", 2, "mean", 4, operator),
		1, message(1, "mean", 1, "zeros", 1, "table", 2, "flat", 4, "Conv", 5, message(1, "kernel_shape", 8, 1, 8, 1, 20, 7)),
		1, message(1, "flat", 1, "shape", 2, "boxes", 4, "Reshape"),
		5, tensor("zeros", float, make([]float32, 3*len(table)), len(table), 3, 1, 1),
		5, tensor("table", float, table, len(table)),
		5, tensor("shape", integer, []int64{1, int64(rows), int64(columns)}, 3),
		11, port("picture", 1, 3, 64, 64), 12, port("boxes", 1, rows, columns))
	return message(1, 6, 8, message(2, 11), 7, graph)
}

func open(t *testing.T, model string) (*detect.Tracker, error) {
	path := filepath.Join(t.TempDir(), "net.onnx")
	if err := os.WriteFile(path, []byte(model), 0o600); err != nil {
		t.Fatal(err)
	}
	tracker, err := detect.NewTracker(detect.Options{Detector: path})
	if err == nil {
		t.Cleanup(tracker.Close)
	} else if !strings.HasPrefix(err.Error(), path+": ") || strings.Contains(err.Error(), "\n") {
		t.Errorf("the error is not one line that names the file: %q", err)
	}
	return tracker, err
}

const cells = 8*8 + 4*4 + 2*2

func TestEachYOLOLayoutGivesItsBox(t *testing.T) {
	x, v5, v8 := make([]float32, cells*6), make([]float32, 3*cells*6), make([]float32, 5*cells)
	copy(x[(64+4+1)*6:], []float32{0.5, 0.25, 0, float32(math.Log(2)), 1, 1}) // column 1 and row 1 at stride 16
	copy(v5[100*6:], []float32{24, 20, 16, 32, 1, 1})
	for n, value := range []float32{24, 20, 16, 32, 1} {
		v8[n*cells+9] = value
	}
	for name, model := range map[string]string{
		"YOLOX":  constantNet("GlobalAveragePool", cells, 6, x),
		"YOLOv5": constantNet("GlobalAveragePool", 3*cells, 6, v5),
		"YOLOv8": constantNet("GlobalAveragePool", 5, cells, v8),
	} {
		tracker, err := open(t, model)
		if err != nil {
			t.Fatal(name, err)
		}
		var picture detect.Picture
		var tracks []detect.Track
		for n := range 8 {
			picture.Set(image.NewYCbCr(image.Rect(0, 0, 256, 192), image.YCbCrSubsampleRatio420))
			tracks = tracker.Step(&picture, time.Duration(n)*80*time.Millisecond)
		}
		if want := (detect.Box{X: 64, Y: 16, W: 64, H: 128}); len(tracks) != 1 || tracks[0].Box.IoU(want) < 0.99 {
			t.Errorf("%s: got %v, want %v", name, tracks, want)
		}
	}
}

func TestADetectorThatDoesNotLoadGivesAnError(t *testing.T) {
	good := constantNet("GlobalAveragePool", cells, 6, make([]float32, cells*6))
	for model, want := range map[string]string{
		"":                 "not an ONNX model",
		"some text":        "not an ONNX model",
		good[:len(good)/2]: "cut off",
		constantNet("Nonsense", cells, 6, make([]float32, cells*6)):  "OpenCV cannot run",
		constantNet("GlobalAveragePool", 10, 6, make([]float32, 60)): "10 × 6 is not that of YOLOX",
	} {
		if _, err := open(t, model); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	// Damage may or may not stop a file from loading. Either way the process must live, and any error be clear.
	random := rand.New(rand.NewPCG(1, 1))
	for range 25 {
		damaged := slices.Clone([]byte(good))
		damaged[random.IntN(150)] ^= 1 << random.IntN(8)
		_, _ = open(t, string(damaged))
	}
}
