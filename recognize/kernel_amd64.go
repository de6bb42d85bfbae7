package recognize

import (
	"golang.org/x/sys/cpu"

	"watchd/flow"
)

var vectors = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func correlate(dst *[flow.T]float32, u, x []float32) {
	if !vectors {
		correlatePlain(dst, u, x)
		return
	}
	correlateAVX2(dst, &u[0], &x[:len(u)+flow.T-1][0], len(u)/lanes)
}

func boost(f, x []float32, beta *[Inputs]float32) {
	if !vectors {
		boostPlain(f, x, beta)
		return
	}
	boostAVX2(&f[0], &x[:len(f)+flow.T-1][0], beta, len(f)/lanes)
}

//go:noescape
func correlateAVX2(dst *[10]float32, u, x *float32, blocks int)

//go:noescape
func boostAVX2(f, x *float32, beta *[11]float32, blocks int)
