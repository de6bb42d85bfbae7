#include "go_asm.h"
#include "textflag.h"

// V0 to V23 hold the sums of six pixels, V24 to V27 a row of weights, and V31 the floor.

// PIXELS applies a macro to each pixel's pointer, a register for its input, its four sums and the first one's number.
#define PIXELS(do) \
	do(R8, V28, V0, V1, V2, V3, 0); do(R9, V29, V4, V5, V6, V7, 4); do(R10, V30, V8, V9, V10, V11, 8); \
	do(R11, V28, V12, V13, V14, V15, 12); do(R12, V29, V16, V17, V18, V19, 16); do(R13, V30, V20, V21, V22, V23, 20)

// POINT sets a pointer to the next of the offsets at R5, within the slice at R4.
#define POINT(p) MOVW.P 4(R5), p; ADD p<<2, R4, p

#define BEGIN(p, in, a, b, c, d, n) POINT(p); VLD1 (R3), [a.S4, b.S4, c.S4, d.S4]

#define STEP(p, in, a, b, c, d, n) \
	VLD1R.P 4(p), [in.S4]; \
	VFMLA in.S4, V24.S4, a.S4; VFMLA in.S4, V25.S4, b.S4; VFMLA in.S4, V26.S4, c.S4; VFMLA in.S4, V27.S4, d.S4

#define SKIP(p, in, a, b, c, d, n) ADD R7<<2, p, p

// FLOOR is FMAX Vn.4S, Vn.4S, V31.4S, which Go's assembler lacks.
#define FLOOR(n) WORD $(0x4e3ff400 + 33*(n))

#define FINISH(p, in, a, b, c, d, n) POINT(p); FLOOR(n); FLOOR(n+1); FLOOR(n+2); FLOOR(n+3); VST1 [a.S4, b.S4, c.S4, d.S4], (p)

// func convolveNEON(l *Layer)
TEXT ·convolveNEON(SB), NOSPLIT, $0-8
	MOVD  l+0(FP), R0
	ADD   $Layer_Floor, R0, R1
	VLD1R (R1), [V31.S4]
	MOVD  Layer_Run(R0), R14
	MOVD  Layer_Stride(R0), R7
	SUB   R14, R7, R7          // values from the end of one run to the next
	MOVD  $0, R1               // the batch's first pixel

pixels:
	MOVD Layer_Bias(R0), R3
	MOVD Layer_Src(R0), R4
	MOVD Layer_From(R0), R5
	ADD  R1<<2, R5, R5
	PIXELS(BEGIN)
	MOVD Layer_Weights(R0), R3
	MOVD Layer_Rows(R0), R2

row:
	MOVD R14, R6

values:
	VLD1.P 64(R3), [V24.S4, V25.S4, V26.S4, V27.S4]
	PIXELS(STEP)
	SUBS   $1, R6, R6
	BNE    values
	PIXELS(SKIP)
	SUBS   $1, R2, R2
	BNE    row

	MOVD Layer_Dst(R0), R4
	MOVD Layer_To(R0), R5
	ADD  R1<<2, R5, R5
	PIXELS(FINISH)
	ADD  $const_Batch, R1, R1
	MOVD (Layer_To+8)(R0), R2
	CMP  R2, R1
	BLT  pixels
	RET
