#include "go_asm.h"
#include "textflag.h"

// This is for the Celerons and Atoms of small boxes, which have no AVX. It takes two pixels at a time.

// ADD adds four lanes of weights, times the inputs in X8 and X9, to the pixels' sums.
#define ADD(offset, a, b) MOVUPS offset(SI), X10; MOVAPS X10, X11; MULPS X8, X10; MULPS X9, X11; ADDPS X10, a; ADDPS X11, b

#define BEGIN(offset, a, b) MOVUPS offset(AX), a; MOVAPS a, b

#define FINISH(offset, a, b) MAXPS X12, a; MAXPS X12, b; MOVUPS a, offset(R8); MOVUPS b, offset(R9)

#define LANES(do) do(0, X0, X4); do(16, X1, X5); do(32, X2, X6); do(48, X3, X7)

// POINT sets R8 and R9 to the pixels' places in a slice.
#define POINT(slice, offsets) \
	MOVQ slice(DI), AX; MOVQ offsets(DI), CX; MOVLQSX (CX)(BX*4), R8; MOVLQSX 4(CX)(BX*4), R9; \
	LEAQ (AX)(R8*4), R8; LEAQ (AX)(R9*4), R9

// func convolveSSE(l *Layer)
TEXT ·convolveSSE(SB), NOSPLIT, $0-8
	MOVQ   l+0(FP), DI
	MOVSS  Layer_Floor(DI), X12
	SHUFPS $0, X12, X12
	XORQ   BX, BX // the first pixel

pixels:
	MOVQ Layer_Bias(DI), AX
	LANES(BEGIN)
	POINT(Layer_Src, Layer_From)
	MOVQ Layer_Weights(DI), SI
	MOVQ Layer_Rows(DI), DX
	XORQ AX, AX

row:
	MOVQ Layer_Run(DI), CX
	ADDQ AX, CX

values:
	MOVSS  (R8)(AX*4), X8
	MOVSS  (R9)(AX*4), X9
	SHUFPS $0, X8, X8
	SHUFPS $0, X9, X9
	LANES(ADD)
	ADDQ   $64, SI
	INCQ   AX
	CMPQ   AX, CX
	JLT    values
	SUBQ   Layer_Run(DI), AX
	ADDQ   Layer_Stride(DI), AX
	DECQ   DX
	JNZ    row

	POINT(Layer_Dst, Layer_To)
	LANES(FINISH)
	ADDQ $2, BX
	CMPQ BX, Layer_To+8(DI)
	JLT  pixels
	RET
