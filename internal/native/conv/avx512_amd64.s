#include "go_asm.h"
#include "textflag.h"

// This is convolveAVX2 with a whole group of outputs in each register, for one to three groups.
// Z24 to Z26 hold the groups' weights, or at first their biases. A macro's digit is its number of groups.

// PIXELS applies a macro to each pixel's number, input and three sums.
#define PIXELS(do) \
	do(0, R8, Z0, Z1, Z2); do(1, R9, Z3, Z4, Z5); do(2, R10, Z6, Z7, Z8); \
	do(3, R11, Z9, Z10, Z11); do(4, R12, Z12, Z13, Z14); do(5, R13, Z16, Z17, Z18)

#define LOAD1(step) VMOVUPS (SI), Z24
#define LOAD2(step) LOAD1(step); VMOVUPS (SI)(step*1), Z25
#define LOAD3(step) LOAD2(step); VMOVUPS (SI)(step*2), Z26

#define BEGIN(n, src, a, b, c) MOVLQSX (4*n)(CX), src; LEAQ (AX)(src*4), src; VMOVAPS Z24, a; VMOVAPS Z25, b; VMOVAPS Z26, c

#define ADD1(n, src, a, b, c) VBROADCASTSS (src)(AX*4), Z27; VFMADD231PS Z24, Z27, a
#define ADD2(n, src, a, b, c) ADD1(n, src, a, b, c); VFMADD231PS Z25, Z27, b
#define ADD3(n, src, a, b, c) ADD2(n, src, a, b, c); VFMADD231PS Z26, Z27, c

#define STORE(sum, offset) VMAXPS Z28, sum, sum; VMOVUPS sum, offset(AX)(SI*4)
#define FINISH1(n, src, a, b, c) MOVLQSX (4*n)(CX), SI; STORE(a, 0)
#define FINISH2(n, src, a, b, c) FINISH1(n, src, a, b, c); STORE(b, 64)
#define FINISH3(n, src, a, b, c) FINISH2(n, src, a, b, c); STORE(c, 128)

#define CONVOLVE(load, add, finish, pixels, row, values) \
pixels: \
	MOVQ Layer_Bias(DI), SI; MOVQ $64, AX; load(AX); \
	MOVQ Layer_Src(DI), AX; MOVQ Layer_From(DI), CX; LEAQ (CX)(BX*4), CX; \
	PIXELS(BEGIN); \
	MOVQ Layer_Weights(DI), SI; MOVQ Layer_Rows(DI), DX; XORQ AX, AX; \
row: \
	MOVQ Layer_Run(DI), CX; ADDQ AX, CX; \
values: \
	load(R14); PIXELS(add); \
	ADDQ $64, SI; INCQ AX; CMPQ AX, CX; JLT values; \
	SUBQ Layer_Run(DI), AX; ADDQ Layer_Stride(DI), AX; DECQ DX; JNZ row; \
	MOVQ Layer_Dst(DI), AX; MOVQ Layer_To(DI), CX; LEAQ (CX)(BX*4), CX; \
	PIXELS(finish); \
	ADDQ $6, BX; CMPQ BX, Layer_To+8(DI); JLT pixels; \
	VZEROUPPER; \
	RET

// func convolveAVX512(l *Layer)
TEXT ·convolveAVX512(SB), NOSPLIT, $0-8
	MOVQ         l+0(FP), DI
	VBROADCASTSS Layer_Floor(DI), Z28
	MOVQ         Layer_Rows(DI), R14
	IMULQ        Layer_Run(DI), R14
	SHLQ         $6, R14                    // bytes from one group's weights to the next
	XORQ         BX, BX                     // the batch's first pixel
	CMPQ         Layer_Bias+8(DI), $(2*const_Lanes)
	JEQ          pixels2
	JGT          pixels3
	CONVOLVE(LOAD1, ADD1, FINISH1, pixels1, row1, values1)
	CONVOLVE(LOAD2, ADD2, FINISH2, pixels2, row2, values2)
	CONVOLVE(LOAD3, ADD3, FINISH3, pixels3, row3, values3)
