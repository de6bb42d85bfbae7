#include "go_asm.h"
#include "textflag.h"

// BYTES fills a register with one byte.
#define BYTES(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTB x, y

// func halveAVX2(dst, above, below []byte)
TEXT ·halveAVX2(SB), NOSPLIT, $0-72
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), CX
	MOVQ  above_base+24(FP), SI
	MOVQ  below_base+48(FP), DX
	BYTES($1, X15, Y15)
	VPXOR Y14, Y14, Y14
	XORQ  BX, BX
	JMP   test

next:
	VMOVDQU      (SI)(BX*2), Y0
	VMOVDQU      (DX)(BX*2), Y1
	VPMADDUBSW   Y15, Y0, Y0
	VPMADDUBSW   Y15, Y1, Y1
	VPADDW       Y1, Y0, Y0
	VPSRLW       $1, Y0, Y0
	VPAVGW       Y14, Y0, Y0     // (sum/2 + 1) / 2
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VMOVDQU      X0, (DI)(BX*1)
	ADDQ         $16, BX

test:
	CMPQ BX, CX
	JLT  next
	VZEROUPPER
	RET

// DISTANCE sets out to |a - b|, and spoils Y9.
#define DISTANCE(a, b, out) VPSUBUSB a, b, Y9; VPSUBUSB b, a, out; VPOR Y9, out, out

// TOWARD moves from by at most step toward to, and spoils Y8 and Y9.
#define TOWARD(from, to, step) VPADDUSB step, from, Y8; VPSUBUSB step, from, Y9; VPMINUB Y8, to, from; VPMAXUB Y9, from, from

// COUNT sums, for each 8 bytes of y, how many exceed clearChange.
#define COUNT(y) VPSUBUSB Y12, y, y; VPMINUB Y15, y, y; VPSADBW Y14, y, y

// func subtractAVX2(r *subtraction)
TEXT ·subtractAVX2(SB), NOSPLIT, $0-8
	MOVQ    r+0(FP), DX
	MOVQ    subtraction_current(DX), SI
	MOVQ    subtraction_current+8(DX), CX
	MOVQ    subtraction_previous(DX), R8
	MOVQ    subtraction_held(DX), R9
	MOVQ    subtraction_mean(DX), R10
	MOVQ    subtraction_noise(DX), R11
	MOVQ    subtraction_foreground(DX), DI
	MOVQ    subtraction_cells(DX), R12
	MOVBLZX subtraction_noiseStep(DX), DX
	BYTES(DX, X10, Y10)
	BYTES($const_mostNoise, X11, Y11)
	BYTES($const_clearChange, X12, Y12)
	BYTES($const_leastNoise, X13, Y13)
	BYTES($1, X15, Y15)
	VPXOR   Y14, Y14, Y14
	XORQ    BX, BX
	JMP     test

next:
	VMOVDQU  (SI)(BX*1), Y0  // value
	VMOVDQU  (R10)(BX*1), Y1 // mean
	VMOVDQU  (R11)(BX*1), Y2 // noise
	VMOVDQU  (R8)(BX*1), Y7  // previous
	DISTANCE(Y0, Y1, Y3)
	DISTANCE(Y0, Y7, Y6)
	VPMAXUB  Y13, Y2, Y4     // limit
	VPSUBUSB Y4, Y3, Y5      // foreground
	VPSUBUSB Y4, Y6, Y6      // movement
	VMOVDQU  Y5, (DI)(BX*1)

	VPCMPEQB Y14, Y5, Y7
	VPANDN   (R9)(BX*1), Y7, Y7 // held and foreground: learn nothing
	VPANDN   Y15, Y7, Y4
	TOWARD(Y1, Y0, Y4)
	VMOVDQU  Y1, (R10)(BX*1)
	VPANDN   Y10, Y7, Y4
	VPADDUSB Y3, Y3, Y0
	VPADDUSB Y3, Y0, Y0
	VPMINUB  Y11, Y0, Y0
	TOWARD(Y2, Y0, Y4)
	VMOVDQU  Y2, (R11)(BX*1)

	COUNT(Y5)
	COUNT(Y6)
	VPSLLQ  $32, Y6, Y6
	VPADDQ  Y6, Y5, Y5
	VPADDQ  (R12)(BX*1), Y5, Y5
	VMOVDQU Y5, (R12)(BX*1)
	ADDQ    $32, BX

test:
	CMPQ BX, CX
	JLT  next
	VZEROUPPER
	RET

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

// func convolveAVX2(c *convolution)
TEXT ·convolveAVX2(SB), NOSPLIT, $0-8
	MOVQ         c+0(FP), DI
	VBROADCASTSS convolution_floor(DI), Y15
	XORQ         BX, BX                     // the batch's first pixel

pixels:
	MOVQ    convolution_bias(DI), AX
	VMOVUPS (AX), Y12
	VMOVUPS 32(AX), Y13
	MOVQ    convolution_src(DI), AX
	MOVQ    convolution_from(DI), CX
	LEAQ    (CX)(BX*4), CX
	BEGIN(0, R8, Y0, Y1)
	BEGIN(1, R9, Y2, Y3)
	BEGIN(2, R10, Y4, Y5)
	BEGIN(3, R11, Y6, Y7)
	BEGIN(4, R12, Y8, Y9)
	BEGIN(5, R13, Y10, Y11)
	MOVQ    convolution_weights(DI), SI
	MOVQ    convolution_rows(DI), DX
	XORQ    AX, AX

row:
	MOVQ convolution_run(DI), CX
	ADDQ AX, CX

values:
	STEP(0)
	STEP(4)
	ADDQ $128, SI
	ADDQ $2, AX
	CMPQ AX, CX
	JLT  values
	SUBQ convolution_run(DI), AX
	ADDQ convolution_stride(DI), AX
	DECQ DX
	JNZ  row

	MOVQ convolution_dst(DI), AX
	MOVQ convolution_to(DI), CX
	LEAQ (CX)(BX*4), CX
	FINISH(0, Y0, Y1)
	FINISH(1, Y2, Y3)
	FINISH(2, Y4, Y5)
	FINISH(3, Y6, Y7)
	FINISH(4, Y8, Y9)
	FINISH(5, Y10, Y11)
	ADDQ $6, BX
	CMPQ BX, convolution_to+8(DI)
	JLT  pixels
	VZEROUPPER
	RET
