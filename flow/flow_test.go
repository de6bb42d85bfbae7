package flow

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gocv.io/x/gocv"

	"watchd/detect"
)

// cloth draws a smooth pattern with detail at several sizes, moved right by dx and down by dy.
func cloth(dx, dy float64, mirrored bool) *detect.Picture {
	frame := image.NewYCbCr(image.Rect(0, 0, 160, 160), image.YCbCrSubsampleRatio420)
	for i := range frame.Y {
		x, y := float64(i%160), float64(i/160)-dy
		if mirrored {
			x = 159 - x
		}
		x -= dx
		frame.Y[i] = uint8(128 + 35*math.Sin(x/17+y/29) + 35*math.Cos(y/15-x/37) + 20*math.Sin(x/4.1)*math.Cos(y/4.7))
	}
	var picture detect.Picture
	picture.Set(frame)
	return &picture
}

var person = detect.Track{ID: 1, Box: detect.BoxAround(80, 80, 30, 80)}

// middleError returns the mean distance from a true flow, away from the crop's edges.
func middleError(u, v float64, at func(x, y int) (u, v float32)) (mean float64) {
	for y := grid / 4; y < 3*grid/4; y++ {
		for x := grid / 4; x < 3*grid/4; x++ {
			gotU, gotV := at(x, y)
			mean += math.Hypot(float64(gotU)-u, float64(gotV)-v) / (cells / 4)
		}
	}
	return mean
}

func farneback(t *testing.T, from, to *pyramid) func(x, y int) (u, v float32) {
	t.Helper()
	a, b, result := gocv.NewMatWithSize(side, side, gocv.MatTypeCV8U), gocv.NewMatWithSize(side, side, gocv.MatTypeCV8U), gocv.NewMat()
	t.Cleanup(func() { _, _, _ = a.Close(), b.Close(), result.Close() })
	for i := range side * side {
		a.SetUCharAt(i/side, i%side, uint8(from[i]))
		b.SetUCharAt(i/side, i%side, uint8(to[i]))
	}
	gocv.CalcOpticalFlowFarneback(a, b, &result, 0.5, 3, 9, 3, 5, 1.1, 0)
	return func(x, y int) (u, v float32) { return result.GetFloatAt(2*y, 4*x), result.GetFloatAt(2*y, 4*x+1) }
}

func TestFlowIsAsGoodAsFarneback(t *testing.T) {
	area := detect.BoxAround(80, 80, 2*side, 2*side)
	for _, move := range [][2]float64{{0, 0}, {0.3, 0}, {-1, 1.5}, {4, -2}, {0, 7}} {
		var from, to pyramid
		var s solver
		var f field
		from.set(cloth(0, 0, false), area)
		to.set(cloth(2*move[0], 2*move[1], false), area)
		s.solve(&f, &from, &to, time.Second)
		got := middleError(move[0], move[1], func(x, y int) (u, v float32) { return f[y*grid+x].u * side / margin, f[y*grid+x].v * side / margin })
		reference := middleError(move[0], move[1], farneback(t, &from, &to))
		if got > min(reference+0.1, 0.3) {
			t.Errorf("a move of %v pixels is off by %.2f; Farnebäck is off by %.2f", move, got, reference)
		}
	}
}

// glide describes 0.4 s of the cloth moving at a speed in pixels a second.
func glide(fps int, speed float64, mirrored, boxFollows bool) *Window {
	var d Describer
	ring := NewRing()
	for frame := 0; frame <= fps*4/10; frame++ {
		at, track := time.Duration(frame)*time.Second/time.Duration(fps), person
		if boxFollows {
			track.Box.X += speed * at.Seconds()
		}
		d.Describe(ring, cloth(speed*at.Seconds(), 0, mirrored), track, at)
	}
	return ring.Window()
}

// channelsOf returns one group's part of a window's newest row.
func channelsOf(w *Window, name string) []float32 {
	row := w[T-1]
	for _, g := range groups {
		if g.Name == name {
			return row[:g.Channels]
		}
		row = row[g.Channels:]
	}
	return nil
}

// rightward returns the flow in the bin for "to the right", and in all bins.
func rightward(w *Window) (right, all float64) {
	for i, v := range channelsOf(w, "polar-flow/1") {
		if all += float64(v * v); i%bins == 0 {
			right += float64(v * v)
		}
	}
	return right, all
}

func TestSpeedIsInBodySizesAtAnyFrameRate(t *testing.T) {
	const speed, bodySizes = 40, 40.0 / 80
	_, want := rightward(glide(25, speed, false, false))
	if want < bodySizes/2 || want > bodySizes { // cells that change little count for less
		t.Errorf("%.2f body sizes a second, want a good part of %.2f", want, bodySizes)
	}
	for _, fps := range []int{7, 10, 15, 25, 30} {
		for _, boxFollows := range []bool{false, true} {
			right, all := rightward(glide(fps, speed, false, boxFollows))
			if right < 0.8*all || math.Abs(all-want) > 0.15*want {
				t.Errorf("%d fps, box follows %v: %.2f body sizes a second, %.2f rightward; want about %.2f", fps, boxFollows, all, right, want)
			}
		}
	}
}

func TestJitteringBoxShowsNoMotion(t *testing.T) {
	var d Describer
	ring, still, random := NewRing(), cloth(0, 0, false), rand.New(rand.NewPCG(1, 2))
	for frame := range 20 {
		track := detect.Track{Box: detect.BoxAround(75+10*random.Float64(), 80, 30, 70+20*random.Float64())}
		d.Describe(ring, still, track, time.Duration(frame)*Step)
	}
	if _, all := rightward(ring.Window()); all != 0 {
		t.Errorf("flow = %v, want 0", all)
	}
}

func TestAddedChannelsAreTheSameInAMirror(t *testing.T) {
	plain, mirrored := glide(25, 30, false, false), glide(25, 30, true, false)
	for _, name := range []string{"shape/1", "motion/1", "trail/1", "limbs/1"} {
		for j, v := range channelsOf(plain, name) {
			if other := channelsOf(mirrored, name)[j]; abs(v-other) > 0.01 {
				t.Errorf("%s, channel %d: %v, but %v in a mirror", name, j, v, other)
			}
		}
	}
}

func TestAnyBoxAndClockGiveFiniteRows(t *testing.T) {
	random, pictures := rand.New(rand.NewPCG(3, 4)), [2]*detect.Picture{cloth(0, 0, false), cloth(50, 9, true)}
	var d Describer
	var at time.Duration
	ring := NewRing()
	for range 400 {
		size := func() float64 { return math.Pow(10, 6*random.Float64()-2) }
		track := detect.Track{Box: detect.Box{X: size() - size(), Y: size() - size(), W: size(), H: size()}}
		at += time.Duration(math.Pow(10, 6+3.2*random.Float64()))
		d.Describe(ring, pictures[random.IntN(2)], track, at)
		if j := slices.IndexFunc(ring.window[T-1], func(v float32) bool { return !(abs(v) < 1e6) }); j >= 0 {
			t.Fatalf("box %v: channel %d is %v", track.Box, j, ring.window[T-1][j])
		}
	}
}

func TestKeptWindowsShareRowsAndStayAsTheyWere(t *testing.T) {
	var d Describer
	var shared, whole []Window
	ring, previous := NewRing(), Window{}
	for frame := range 15 {
		fresh := d.Describe(ring, cloth(float64(frame*frame)/9, 0, false), person, time.Duration(frame)*time.Second/7)
		if w := ring.Window(); w != nil {
			kept := w.CloneAfter(&previous, fresh)
			if previous[0] != nil && &kept[0][0] != &previous[fresh][0] {
				t.Fatal("the older rows were copied again")
			}
			shared, whole, previous = append(shared, kept), append(whole, w.Clone()), kept
		}
	}
	for i := range shared {
		if !slices.EqualFunc(shared[i][:], whole[i][:], slices.Equal) {
			t.Errorf("window %d differs from a whole copy", i)
		}
	}
}

// walker returns a function that describes one more frame of a moving box.
func walker() func() {
	var d Describer
	var at time.Duration
	ring, pictures := NewRing(), [2]*detect.Picture{cloth(0, 0, false), cloth(3, 1, false)}
	return func() {
		at += Step
		track := person
		track.Box.X += float64(Tick(at) % 2)
		d.Describe(ring, pictures[Tick(at)%2], track, at)
	}
}

func TestDescribeDoesNotAllocate(t *testing.T) {
	step := walker()
	step()
	if n := testing.AllocsPerRun(20, step); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func BenchmarkDescribe(b *testing.B) {
	step := walker()
	for b.Loop() {
		step()
	}
}
