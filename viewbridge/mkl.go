package viewbridge

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// kernels Gaussians have bandwidths from 10⁻⁴ to 10⁴ times the mean squared distance.
	kernels = 9
	// tolerance is how far an SVM may be from its optimality conditions, in units of its margin.
	tolerance = 0.01
	// penalty is C, for a class that holds half of the samples.
	penalty = 3
	// mklRounds bounds the alternation between the SVM and its kernels' weights.
	mklRounds = 3
)

// Kernel values are looked up by the top bits of a squared distance as a float32, which are
// its logarithm to within 0.4%. Nine exponentials for each pair would cost thirty times more.
const (
	binShift = 16
	firstBin = (127 - 20) << (23 - binShift) // 2⁻²⁰ and less count as no distance
	bins     = 32 << (23 - binShift)
)

var gaussians = func() (table [bins][kernels]float32) {
	for bin := range table {
		distance := float64(math.Float32frombits(uint32(firstBin+bin)<<binShift | 1<<(binShift-1)))
		for k := range kernels {
			table[bin][k] = float32(math.Exp(-distance * min(float64(bin), 1) / math.Pow10(k-kernels/2)))
		}
	}
	return table
}()

// distances returns the bin of the squared distance from each row of a to each row of b.
func distances(a, b *mat.Dense, unit float64) []uint16 {
	dots := product(a, mat.DenseCopyOf(b.T()))
	n, m := dots.Dims()
	squares, out := make([]float64, m), make([]uint16, 0, n*m)
	for j := range m {
		squares[j] = floats.Dot(b.RawRowView(j), b.RawRowView(j))
	}
	for i := range n {
		square := floats.Dot(a.RawRowView(i), a.RawRowView(i))
		for j, dot := range dots.RawRowView(i) {
			bin := int(math.Float32bits(float32(math.Abs(square+squares[j]-2*dot)/unit))>>binShift) - firstBin
			out = append(out, uint16(min(max(bin, 0), bins-1)))
		}
	}
	return out
}

// space holds the distances among training samples, and from queries to them.
type space struct{ among, from []uint16 }

func newSpace(train, queries *mat.Dense) space {
	n, _ := train.Dims()
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = train.RawRowView(i)
	}
	spread := mat.Norm(matrixOf(less(rows, meanOf(rows))), 2)
	unit := 2*spread*spread/float64(n) + floor
	return space{distances(train, train, unit), distances(queries, train, unit)}
}

// machine is a multiple-kernel SVM.
type machine struct {
	svm
	weights [kernels]float64 // they add up to 1
	kernel  [bins]float32    // the weighted sum
}

// fitMachine learns one class against the rest. It solves the problem of SimpleMKL, the
// paper's classifier, by the closed-form update of Xu et al. 2010: each kernel's weight is in
// proportion to the norm of its part of the solution.
func fitMachine(among []uint16, class []int, positive, rounds int) *machine {
	n, positives := len(class), 0.0
	for _, c := range class {
		if c == positive {
			positives++
		}
	}
	limit := make([]float64, n) // both sides weigh the same, as in equation 5
	for i, c := range class {
		if limit[i] = -penalty * float64(n) / 2 / (float64(n) - positives); c == positive {
			limit[i] = penalty * float64(n) / 2 / positives
		}
	}
	m, kernel := &machine{}, make([]float32, len(among))
	floats.AddConst(1.0/kernels, m.weights[:])
	for round := 0; ; round++ {
		for bin := range m.kernel {
			m.kernel[bin] = 0
			for k, w := range m.weights {
				m.kernel[bin] += float32(w) * gaussians[bin][k]
			}
		}
		for i, bin := range among {
			kernel[i] = m.kernel[bin]
		}
		if m.svm = solveSVM(kernel, limit, m.coefficient, tolerance); round == rounds {
			return m
		}
		m.reweigh(among)
	}
}

func (m *machine) reweigh(among []uint16) {
	var byBin [bins]float64
	for i, a := range m.coefficient {
		if a != 0 {
			for j, bin := range among[i*len(m.coefficient):][:len(m.coefficient)] {
				byBin[bin] += a * m.coefficient[j]
			}
		}
	}
	for k := range m.weights {
		var square float64
		for bin, v := range &byBin {
			square += v * float64(gaussians[bin][k])
		}
		m.weights[k] *= math.Sqrt(max(square, floor))
	}
	floats.Scale(1/floats.Sum(m.weights[:]), m.weights[:])
}

// respond adds the machine's response to each query to one column of dst.
func (m *machine) respond(dst *mat.Dense, column int, from []uint16) {
	n := len(m.coefficient)
	for q := range len(from) / n {
		f := m.bias
		for i, bin := range from[q*n:][:n] {
			f += m.coefficient[i] * float64(m.kernel[bin])
		}
		dst.Set(q, column, dst.At(q, column)+f)
	}
}
