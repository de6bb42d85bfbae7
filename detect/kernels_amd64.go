package detect

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		halve, subtract, convolve = halveWide, subtractAVX2, convolveAVX2
	}
}

func halveWide(dst, above, below []byte) {
	whole := len(dst) &^ 15
	halveAVX2(dst[:whole], above, below)
	halvePlain(dst[whole:], above[2*whole:], below[2*whole:])
}

//go:noescape
func halveAVX2(dst, above, below []byte)

//go:noescape
func subtractAVX2(r *subtraction)

//go:noescape
func convolveAVX2(c *convolution)
