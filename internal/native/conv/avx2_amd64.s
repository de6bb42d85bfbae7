#include "go_asm.h"
#include "textflag.h"

// BEGIN points at the input of a pixel, and starts its two sums at the bias.
#define BEGIN(n, src, low, high) MOVLQSX (4*n)(CX), src; LEAQ (AX)(src*4), src; VMOVAPS Y12, low; VMOVAPS Y13, high

// ADD adds one input of a pixel, times the weights in Y12 and Y13.
#define ADD(offset, src, low, high) VBROADCASTSS offset(src)(AX*4), Y14; VFMADD231PS Y12, Y14, low; VFMADD231PS Y13, Y14, high

// STEP does that for all six pixels.
#define STEP(offset) \
	VMOVUPS (16*offset)(SI), Y12; VMOVUPS (16*offset+32)(SI), Y13; \
	ADD(offset, R8, Y0, Y1); ADD(offset, R9, Y2, Y3); ADD(offset, R10, Y4, Y5); \
	ADD(offset, R11, Y6, Y7); ADD(offset, R12, Y8, Y9); ADD(offset, R13, Y10, Y11)

// FINISH applies the floor and stores a pixel.
#define FINISH(n, low, high) MOVLQSX (4*n)(CX), SI; VMAXPS Y15, low, low; VMAXPS Y15, high, high; VMOVUPS low, (AX)(SI*4); VMOVUPS high, 32(AX)(SI*4)

// func convolveAVX2(l *Layer)
TEXT ·convolveAVX2(SB), NOSPLIT, $0-8
	MOVQ         l+0(FP), DI
	VBROADCASTSS Layer_Floor(DI), Y15
	XORQ         BX, BX                     // the batch's first pixel

pixels:
	MOVQ    Layer_Bias(DI), AX
	VMOVUPS (AX), Y12
	VMOVUPS 32(AX), Y13
	MOVQ    Layer_Src(DI), AX
	MOVQ    Layer_From(DI), CX
	LEAQ    (CX)(BX*4), CX
	BEGIN(0, R8, Y0, Y1)
	BEGIN(1, R9, Y2, Y3)
	BEGIN(2, R10, Y4, Y5)
	BEGIN(3, R11, Y6, Y7)
	BEGIN(4, R12, Y8, Y9)
	BEGIN(5, R13, Y10, Y11)
	MOVQ    Layer_Weights(DI), SI
	MOVQ    Layer_Rows(DI), DX
	XORQ    AX, AX

row:
	MOVQ Layer_Run(DI), CX
	ADDQ AX, CX

values:
	STEP(0)
	STEP(4)
	ADDQ $128, SI
	ADDQ $2, AX
	CMPQ AX, CX
	JLT  values
	SUBQ Layer_Run(DI), AX
	ADDQ Layer_Stride(DI), AX
	DECQ DX
	JNZ  row

	MOVQ Layer_Dst(DI), AX
	MOVQ Layer_To(DI), CX
	LEAQ (CX)(BX*4), CX
	FINISH(0, Y0, Y1)
	FINISH(1, Y2, Y3)
	FINISH(2, Y4, Y5)
	FINISH(3, Y6, Y7)
	FINISH(4, Y8, Y9)
	FINISH(5, Y10, Y11)
	ADDQ $6, BX
	CMPQ BX, Layer_To+8(DI)
	JLT  pixels
	VZEROUPPER
	RET
