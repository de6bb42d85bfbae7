package detect

import (
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"watchd/internal/native/conv"
)

func randomBytes(r *rand.Rand, n, spread int) []byte {
	values := make([]byte, n)
	for i := range values {
		values[i] = byte(r.IntN(spread))
	}
	return values
}

func TestHalveMatchesItsPlainTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := range 70 {
		above, below, got, want := randomBytes(r, 2*n, 256), randomBytes(r, 2*n, 256), make([]byte, n), make([]byte, n)
		halve(got, above, below)
		halvePlain(want, above, below)
		if !slices.Equal(got, want) {
			t.Fatalf("%d pixels: got %v, want %v", n, got, want)
		}
	}
}

func TestInterpolateMatchesItsPlainTwin(t *testing.T) {
	defer func(chosen func(*blending)) { interpolate = chosen }(interpolate)
	r := rand.New(rand.NewPCG(5, 5))
	twins := [2]func(*blending){interpolate, interpolatePlain}
	var p Picture
	for range 500 {
		src := image.NewGray(image.Rect(0, 0, 1+r.IntN(90), 1+r.IntN(9)))
		src.Pix = randomBytes(r, len(src.Pix), 256)
		w, h, mirrored := 1+r.IntN(40), 1+r.IntN(6), r.IntN(2) == 0
		area := Box{60*r.Float64() - 20, 8*r.Float64() - 3, 6 * float64(w) * r.Float64(), 12 * r.Float64()}
		var crops [2][]float32
		for i := range twins {
			interpolate, crops[i] = twins[i], make([]float32, w*h)
			p.resample(crops[i], w, h, src, 0, area, mirrored)
		}
		if !slices.Equal(crops[0], crops[1]) {
			t.Fatalf("%v of %v:\ngot  %v\nwant %v", area, src.Rect, crops[0], crops[1])
		}
	}
}

func TestTheInputKernelsMatchTheirPlainTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for n := range 40 {
		luma, foreground, got, want := make([]float32, n), make([]float32, n), make([]float32, 2*n), make([]float32, 2*n)
		for i := range luma {
			luma[i], foreground[i] = 255*r.Float32(), 2*fullForeground*r.Float32()
		}
		interleave(got, luma, foreground, 100, 0.03)
		interleavePlain(want, luma, foreground, 100, 0.03)
		if !slices.Equal(got, want) {
			t.Fatalf("%d pixels: got %v, want %v", n, got, want)
		}
		sum, squares := moments(luma)
		if wantSum, wantSquares := momentsPlain(luma); math.Abs(sum-wantSum)+math.Abs(squares-wantSquares) > 1e-6 {
			t.Fatalf("%d pixels: got %g and %g, want %g and %g", n, sum, squares, wantSum, wantSquares)
		}
	}
}

func TestSubtractMatchesItsPlainTwin(t *testing.T) {
	row := func(seed uint64) *subtraction {
		r, n, spread := rand.New(rand.NewPCG(seed, 2)), 3*rowAlign, 1<<(seed%8+1)
		s := &subtraction{
			current: randomBytes(r, n, spread), previous: randomBytes(r, n, spread), mean: randomBytes(r, n, spread),
			noise: randomBytes(r, n, mostNoise+1), held: randomBytes(r, n, 2), foreground: make([]byte, n),
			cells: slices.Repeat([]uint64{7}, n/cellSide), noiseStep: byte(seed / 8 % 2),
		}
		for i := range s.held {
			s.held[i] *= 255
		}
		return s
	}
	for seed := range uint64(200) {
		got, want := row(seed), row(seed)
		subtract(got)
		subtractPlain(want)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\ngot  %v\nwant %v", seed, got, want)
		}
	}
}

// direct is a convolution as a textbook writes it.
func direct(l *layer, src *tensor, x, y, output int) float64 {
	sum := float64(l.bias[output])
	for row := range l.side {
		for column := range l.side {
			sx, sy := x*l.stride+column-l.side/2, y*l.stride+row-l.side/2
			for input := 0; input < l.inputs && sx >= 0 && sy >= 0 && sx < src.w && sy < src.h; input++ {
				weight := l.weights[(((output/conv.Lanes*l.side+row)*l.side+column)*l.inputs+input)*conv.Lanes+output%conv.Lanes]
				sum += float64(weight) * float64(src.at(sx, sy)[input])
			}
		}
	}
	return max(sum, 0)
}

func TestEachLayerMatchesADirectConvolution(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	n := network{layers: layers(), fine: 4, coarse: 4}
	var src, dst tensor
	for i, l := range layers() {
		src.reshape(2+2*r.IntN(3), 2+2*r.IntN(2), l.inputs)
		for p := range src.w * src.h * l.inputs {
			src.at(p/l.inputs%src.w, p/l.inputs/src.w)[p%l.inputs] = float32(r.NormFloat64())
		}
		n.apply(&l, &dst, &src)
		for p := range dst.w * dst.h * l.outputs {
			x, y, output := p/l.outputs%dst.w, p/l.outputs/dst.w, p%l.outputs
			if got, want := float64(dst.at(x, y)[output]), direct(&l, &src, x, y, output); math.Abs(got-want) > 1e-3 {
				t.Fatalf("layer %d at %d,%d output %d: got %g, want %g", i, x, y, output, got, want)
			}
		}
	}
}

func TestASweepShowsEveryPersonWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for _, frame := range []Box{{W: 160, H: 120}, {W: 768, H: 576}, {W: 720, H: 1280}} {
		tiles := tilesOf(frame)
		for range 500 {
			h := 44 * math.Pow(min(frame.W, frame.H)/44, r.Float64())
			person := Box{(frame.W - h/3) * r.Float64(), (frame.H - h) * r.Float64(), h / 3, h}
			if !slices.ContainsFunc(tiles, func(v view) bool {
				size := h * float64(v.w) / v.area.W
				return size >= smallestSize && size <= largestSize && person.Within(v.area) > 0.85
			}) {
				t.Fatalf("no tile of %v shows %v", frame, person)
			}
		}
	}
}
