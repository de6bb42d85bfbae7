#include "go_asm.h"
#include "textflag.h"

// BYTES fills a register with one byte.
#define BYTES(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTB x, y

// HALVE sets out to the means of 16 blocks, as words, and spoils Y2.
#define HALVE(offset, out) \
	VMOVDQU offset(SI)(BX*2), out; VMOVDQU offset(DX)(BX*2), Y2; \
	VPMADDUBSW Y15, out, out; VPMADDUBSW Y15, Y2, Y2; VPADDW Y2, out, out; \
	VPSRLW $1, out, out; VPAVGW Y14, out, out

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
	HALVE(0, Y0)
	HALVE(32, Y1)
	VPACKUSWB Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0
	VMOVDQU   Y0, (DI)(BX*1)
	ADDQ      $32, BX

test:
	CMPQ BX, CX
	JLT  next
	VZEROUPPER
	RET

// LERP moves a toward b by share, and spoils b. It rounds twice, as Go does.
#define LERP(a, b, share) VSUBPS a, b, b; VMULPS share, b, b; VADDPS b, a, a

// ACROSS interpolates the strip's columns in one row, and spoils AX and Y2.
// At the right edge the second pixel is a wrong one, but has no weight.
#define ACROSS(row, x, y) \
	MOVLQSX row(BX), AX; IMULQ R10, AX; VMOVDQU (R8)(AX*1), x; VINSERTI128 $1, (R9)(AX*1), y, y; \
	VPSHUFB Y14, y, Y2; VPSHUFB Y13, y, y; VCVTDQ2PS Y2, Y2; VCVTDQ2PS y, y; LERP(y, Y2, Y15)

// func interpolateAVX2(b *blending, s *strip, column int)
TEXT ·interpolateAVX2(SB), NOSPLIT, $0-24
	MOVQ     b+0(FP), DX
	MOVQ     s+8(FP), SI
	MOVQ     column+16(FP), AX
	MOVQ     blending_dst(DX), DI
	LEAQ     (DI)(AX*4), DI
	MOVQ     blending_src(DX), R8
	MOVQ     R8, R9
	ADDQ     strip_start(SI), R8
	ADDQ     strip_start+8(SI), R9
	MOVQ     blending_stride(DX), R10
	MOVQ     blending_columns+8(DX), R11
	MOVQ     blending_rows(DX), BX
	MOVQ     blending_rows+8(DX), CX
	VMOVDQU  strip_pick(SI), Y13
	VPCMPEQD Y14, Y14, Y14
	VPSUBD   Y14, Y13, Y14               // picks the next pixels
	VMOVUPS  strip_weight(SI), Y15

next:
	ACROSS(tap_first, X0, Y0)
	ACROSS(tap_second, X1, Y1)
	VBROADCASTSS tap_weight(BX), Y2
	LERP(Y0, Y1, Y2)
	VMOVUPS      Y0, (DI)
	LEAQ         (DI)(R11*4), DI
	ADDQ         $tap__size, BX
	DECQ         CX
	JNZ          next
	VZEROUPPER
	RET

// WIDEN adds eight values to four sums in double precision, and spoils Y4 and the values.
#define WIDEN(x, y, sums) VCVTPS2PD x, Y4; VEXTRACTF128 $1, y, x; VCVTPS2PD x, y; VADDPD Y4, y, y; VADDPD y, sums, sums

// func momentsAVX2(values []float32, sums *[2][4]float64)
TEXT ·momentsAVX2(SB), NOSPLIT, $0-32
	MOVQ   values_base+0(FP), SI
	MOVQ   values_len+8(FP), CX
	MOVQ   sums+24(FP), DI
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	XORQ   BX, BX
	JMP    test

next:
	VMOVUPS (SI)(BX*4), Y2
	VMULPS  Y2, Y2, Y3
	WIDEN(X2, Y2, Y0)
	WIDEN(X3, Y3, Y1)
	ADDQ    $8, BX

test:
	CMPQ    BX, CX
	JLT     next
	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VZEROUPPER
	RET

// func interleaveAVX2(dst, luma, foreground []float32, terms *[4]float32)
TEXT ·interleaveAVX2(SB), NOSPLIT, $0-80
	MOVQ         dst_base+0(FP), DI
	MOVQ         luma_base+24(FP), SI
	MOVQ         luma_len+32(FP), CX
	MOVQ         foreground_base+48(FP), DX
	MOVQ         terms+72(FP), AX
	VBROADCASTSS (AX), Y12
	VBROADCASTSS 4(AX), Y13
	VBROADCASTSS 8(AX), Y14
	VBROADCASTSS 12(AX), Y15
	XORQ         BX, BX
	JMP          test

next:
	VPERMPD   $0xd8, (SI)(BX*4), Y0 // unpacking works within halves
	VPERMPD   $0xd8, (DX)(BX*4), Y1
	VSUBPS    Y12, Y0, Y0
	VMULPS    Y13, Y0, Y0
	VMULPS    Y14, Y1, Y1
	VMINPS    Y15, Y1, Y1
	VUNPCKLPS Y1, Y0, Y2
	VUNPCKHPS Y1, Y0, Y3
	VMOVUPS   Y2, (DI)(BX*8)
	VMOVUPS   Y3, 32(DI)(BX*8)
	ADDQ      $8, BX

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
