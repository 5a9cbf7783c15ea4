//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The terms of bearingFromAxisY, times the 128 directions in a quarter turn.
DATA bearingTerms<>+0(SB)/4, $64.0
DATA bearingTerms<>+4(SB)/4, $81.48733086305042
DATA bearingTerms<>+8(SB)/4, $17.48733086305042
GLOBL bearingTerms<>(SB), RODATA|NOPTR, $12

// func placeLines(batch *lineBatch, targets []Point) (plain bool)
TEXT ·placeLines(SB), NOSPLIT, $0-33
	MOVQ           batch+0(FP), DI
	MOVQ           targets_base+8(FP), SI
	MOVQ           targets_len+16(FP), CX
	SUBQ           $const_linesPerVector, CX // the last four may overlap those before
	VBROADCASTF128 lineBatch_eye(DI), Y14
	VBROADCASTSD   lineBatch_scale(DI), Y13
	VBROADCASTSD   lineBatch_limit(DI), Y12
	VBROADCASTSD   lineBatch_bottom(DI), Y11
	VBROADCASTSD   lineBatch_top(DI), Y10
	VPCMPEQD       Y9, Y9, Y9                // lanes that have been plain so far
	VPSRLD         $1, X9, X8                // all but the sign bit
	VPSRLD         $25, X9, X7               // 127
	XORQ           BX, BX

four:
	CMPQ        BX, CX
	CMOVQGT     CX, BX
	IMUL3Q      $Point__size, BX, AX
	ADDQ        SI, AX
	VMOVUPD     (AX), X2
	VINSERTF128 $1, (2*Point__size)(AX), Y2, Y2
	VMOVUPD     Point__size(AX), X3
	VINSERTF128 $1, (3*Point__size)(AX), Y3, Y3
	VSUBPD      Y14, Y2, Y2
	VSUBPD      Y14, Y3, Y3
	VUNPCKLPD   Y3, Y2, Y0                      // x
	VUNPCKHPD   Y3, Y2, Y1                      // y

	VMULPD      Y0, Y0, Y2
	VFMADD231PD Y1, Y1, Y2
	VCMPPD      $2, Y12, Y2, Y2                         // at most the limit
	VPAND       Y2, Y9, Y9
	VMOVSD      Point_Height(AX), X2
	VMOVHPD     (Point__size+Point_Height)(AX), X2, X2
	VMOVSD      (2*Point__size+Point_Height)(AX), X3
	VMOVHPD     (3*Point__size+Point_Height)(AX), X3, X3
	VINSERTF128 $1, X3, Y2, Y2
	VCMPPD      $2, Y10, Y2, Y3                         // at most the top
	VCMPPD      $2, Y2, Y11, Y2                         // at least the bottom
	VPAND       Y3, Y2, Y2
	VPAND       Y2, Y9, Y9

	VMULPD     Y13, Y0, Y0
	VMULPD     Y13, Y1, Y1
	VCVTPD2PSY Y0, X0
	VCVTPD2PSY Y1, X1
	VMOVUPS    X0, lineBatch_x(DI)(BX*4)
	VMOVUPS    X1, lineBatch_y(DI)(BX*4)

	VANDPS       X8, X0, X2
	VANDPS       X8, X1, X3
	VSUBPS       X3, X2, X4
	VADDPS       X3, X2, X2
	VDIVPS       X2, X4, X2                 // z
	VMULPS       X2, X2, X3
	VBROADCASTSS bearingTerms<>+0(SB), X4
	VBROADCASTSS bearingTerms<>+4(SB), X5
	VBROADCASTSS bearingTerms<>+8(SB), X6
	VFNMADD231PS X6, X3, X5
	VFMADD231PS  X5, X2, X4
	VCVTTPS2DQ   X4, X4
	VPMINUD      X7, X4, X4                 // directions from the Y axis, in range even for NaN

	VPSRAD       $31, X0, X0
	VPSRLD       $24, X0, X0
	VPXOR        X7, X4, X4
	VPXOR        X0, X4, X4                 // mirrored if x is negative: 0 to 255
	VPSRAD       $31, X1, X1
	VPXOR        X1, X4, X4                 // mirrored if y is negative: -256 to 255
	VPSRLD       $30, X8, X5
	VPSLLD       $8, X5, X5                 // 256
	VPADDD       X5, X4, X4
	VMOVQ        lineBatch_rowShift(DI), X5
	VPSRLD       X5, X4, X4
	VPBROADCASTD lineBatch_rowLength(DI), X5
	VPMULLD      X5, X4, X4
	VMOVDQU      X4, lineBatch_firstPack(DI)(BX*4)

	CMPQ BX, CX
	LEAQ const_linesPerVector(BX), BX
	JLT  four

	VMOVMSKPD Y9, AX
	CMPL      AX, $15
	SETEQ     plain+32(FP)
	VZEROUPPER
	RET

// func scoreLines(batch *lineBatch, packs *wallPack, answers []bool) (closest float32)
TEXT ·scoreLines(SB), NOSPLIT, $0-44
	MOVQ         batch+0(FP), SI
	MOVQ         packs+8(FP), DI
	MOVQ         answers_base+16(FP), R9
	MOVQ         answers_len+24(FP), CX
	MOVL         lineBatch_rowLength(SI), R8
	VBROADCASTSS lineBatch_fromX(SI), Y10
	VBROADCASTSS lineBatch_fromY(SI), Y11
	VADDPS       Y10, Y10, Y12               // 2e
	VADDPS       Y11, Y11, Y13
	VPCMPEQD     Y14, Y14, Y14
	VPSRLD       $1, Y14, Y14                // all but the sign bit
	VPSRLD       $24, Y14, Y9
	VPSLLD       $23, Y9, Y9                 // 1.0, the highest score
	VMOVAPS      X9, X8                      // closest
	XORQ         BX, BX

line:
	VBROADCASTSS lineBatch_x(SI)(BX*4), Y0
	VBROADCASTSS lineBatch_y(SI)(BX*4), Y1
	MOVL         lineBatch_firstPack(SI)(BX*4), AX
	IMULQ        $wallPack__size, AX
	ADDQ         DI, AX
	VMULPS       Y1, Y10, Y2
	VFNMADD231PS Y0, Y11, Y2                       // -(d × e)
	VMOVAPS      Y9, Y3
	MOVQ         R8, DX

pack:
	VMOVUPS      wallPack_middleY(AX), Y4
	VFMADD213PS  Y2, Y0, Y4
	VFNMADD231PS wallPack_middleX(AX), Y1, Y4 // d × (m-e)
	VMOVUPS      wallPack_halfX(AX), Y5
	VMOVUPS      wallPack_halfY(AX), Y6
	VMULPS       Y6, Y0, Y7
	VFNMADD231PS Y5, Y1, Y7                   // d × h
	VFNMADD213PS wallPack_moment(AX), Y12, Y6
	VFMADD231PS  Y5, Y13, Y6                  // 2(m-e) × h
	VSUBPS       Y7, Y6, Y6
	VANDPS       Y14, Y4, Y4
	VANDPS       Y14, Y6, Y6
	VANDPS       Y14, Y7, Y7
	VMAXPS       Y4, Y6, Y4
	VSUBPS       Y7, Y4, Y4
	VMINPS       Y4, Y3, Y3
	ADDQ         $wallPack__size, AX
	DECQ         DX
	JNZ          pack

	VEXTRACTF128 $1, Y3, X4
	VMINPS       X4, X3, X3
	VPERMILPS    $0x4e, X3, X4
	VMINPS       X4, X3, X3
	VMOVSHDUP    X3, X4
	VMINSS       X4, X3, X3
	VMOVSS       X3, lineBatch_score(SI)(BX*4)
	VANDPS       X14, X3, X4
	VMINSS       X4, X8, X8
	VMOVD        X3, AX
	TESTL        AX, AX
	SETGT        (R9)(BX*1)
	INCQ         BX
	CMPQ         BX, CX
	JLT          line

	VMOVSS X8, closest+40(FP)
	VZEROUPPER
	RET
