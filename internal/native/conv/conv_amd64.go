package conv

import "golang.org/x/sys/cpu"

func init() {
	kernels = append(kernels, kernel{"SSE", 1, convolveSSE})
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		kernels = append(kernels, kernel{"AVX2", 1, convolveAVX2})
	}
	if cpu.X86.HasAVX512F {
		kernels = append(kernels, kernel{"AVX-512", 3, convolveAVX512})
	}
}

//go:noescape
func convolveSSE(l *Layer)

//go:noescape
func convolveAVX2(l *Layer)

//go:noescape
func convolveAVX512(l *Layer)
