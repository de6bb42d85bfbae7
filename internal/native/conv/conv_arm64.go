package conv

func init() { kernels = append(kernels, kernel{"NEON", 1, convolveNEON}) }

//go:noescape
func convolveNEON(l *Layer)
