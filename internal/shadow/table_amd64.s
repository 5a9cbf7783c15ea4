//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA firstTargets<>+0(SB)/8, $0x0003000200010000
GLOBL firstTargets<>(SB), RODATA|NOPTR, $8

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
	VMOVQ          firstTargets<>(SB), X8
	VPSRLD         $25, X9, X7
	VPSLLD         $23, X7, X7               // 1.0, the highest score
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
	VMOVUPS    X7, lineBatch_score(DI)(BX*4)

	VMOVD        BX, X2
	VPBROADCASTW X2, X2
	VPADDW       X8, X2, X2
	VMOVQ        X2, lineBatch_target(DI)(BX*2)

	CMPQ BX, CX
	LEAQ const_linesPerVector(BX), BX
	JLT  four

	VMOVMSKPD Y9, AX
	CMPL      AX, $15
	SETEQ     plain+32(FP)
	VZEROUPPER
	RET

// WALL lowers the scores in Y2, of the lines in Y0 and Y1, by one wall of the pack in hand.
#define WALL(at) \
	VBROADCASTSS (32+at)(SP), Y3            \
	VBROADCASTSS at(SP), Y4                 \
	VMULPS       Y0, Y3, Y3                 \
	VFNMADD231PS Y1, Y4, Y3                 \
	VBROADCASTSS (wallPack_halfY+at)(DI), Y5 \
	VBROADCASTSS (wallPack_halfX+at)(DI), Y6 \
	VMULPS       Y0, Y5, Y5                 \
	VFNMADD231PS Y1, Y6, Y5                 \
	VBROADCASTSS (64+at)(SP), Y7            \
	VSUBPS       Y5, Y7, Y7                 \
	VANDPS       Y14, Y3, Y3                \
	VANDPS       Y14, Y5, Y5                \
	VANDPS       Y14, Y7, Y7                \
	VMAXPS       Y3, Y7, Y3                 \
	VSUBPS       Y5, Y3, Y3                 \
	VMINPS       Y3, Y2, Y2

// func scoreLines(batch *lineBatch, lines int, packs []wallPack)
TEXT ·scoreLines(SB), NOSPLIT, $96-40
	MOVQ         batch+0(FP), SI
	MOVQ         lines+8(FP), CX
	MOVQ         packs_base+16(FP), DI
	MOVQ         packs_len+24(FP), DX
	VBROADCASTSS lineBatch_fromX(SI), Y10
	VBROADCASTSS lineBatch_fromY(SI), Y11
	VBROADCASTSS lineBatch_doubt(SI), Y12
	VPCMPEQD     Y14, Y14, Y14
	VPSRLD       $1, Y14, Y14             // all but the sign bit

pack:
	VMOVUPS      wallPack_middleX(DI), Y0
	VMOVUPS      wallPack_middleY(DI), Y1
	VSUBPS       Y10, Y0, Y0
	VSUBPS       Y11, Y1, Y1
	VMULPS       wallPack_halfY(DI), Y0, Y2
	VFNMADD231PS wallPack_halfX(DI), Y1, Y2
	VADDPS       Y2, Y2, Y2
	VMOVUPS      Y0, (SP)                   // m-e
	VMOVUPS      Y1, 32(SP)
	VMOVUPS      Y2, 64(SP)                 // 2(m-e) × h
	XORQ         BX, BX
	LEAQ         lineBatch_open(SI), R8

eight:
	VMOVUPS   lineBatch_x(SI)(BX*4), Y0
	VMOVUPS   lineBatch_y(SI)(BX*4), Y1
	VMOVUPS   lineBatch_score(SI)(BX*4), Y2
	WALL(0)
	WALL(4)
	WALL(8)
	WALL(12)
	WALL(16)
	WALL(20)
	WALL(24)
	WALL(28)
	VMOVUPS   Y2, lineBatch_score(SI)(BX*4)
	VADDPS    Y12, Y2, Y2
	VMOVMSKPS Y2, AX
	NOTL      AX
	MOVB      AX, (R8)
	INCQ      R8
	ADDQ      $8, BX
	CMPQ      BX, CX
	JLT       eight

	ADDQ $wallPack__size, DI
	DECQ DX
	JNZ  pack

	VZEROUPPER
	RET

// func packsInCorridor(packs []wallPack, c *corridor, inside *[256]byte)
TEXT ·packsInCorridor(SB), NOSPLIT, $0-40
	MOVQ         packs_base+0(FP), DI
	MOVQ         packs_len+8(FP), CX
	MOVQ         c+24(FP), SI
	MOVQ         inside+32(FP), R8
	VBROADCASTSS corridor_middleX(SI), Y8
	VBROADCASTSS corridor_middleY(SI), Y9
	VBROADCASTSS corridor_alongX(SI), Y10
	VBROADCASTSS corridor_alongY(SI), Y11
	VBROADCASTSS corridor_length(SI), Y12
	VBROADCASTSS corridor_width(SI), Y13
	VPCMPEQD     Y14, Y14, Y14
	VPSRLD       $1, Y14, Y14             // all but the sign bit
	JMP          more

pack:
	VSUBPS       wallPack_middleX(DI), Y8, Y0
	VSUBPS       wallPack_middleY(DI), Y9, Y1
	VMULPS       Y0, Y10, Y2
	VFMADD231PS  Y1, Y11, Y2                     // the middle's offset along
	VMULPS       Y1, Y10, Y3
	VFNMADD231PS Y0, Y11, Y3                     // and across
	VMULPS       wallPack_halfX(DI), Y10, Y4
	VFMADD231PS  wallPack_halfY(DI), Y11, Y4     // the half span along
	VMULPS       wallPack_halfY(DI), Y10, Y5
	VFNMADD231PS wallPack_halfX(DI), Y11, Y5     // and across
	VANDPS       Y14, Y2, Y2
	VANDPS       Y14, Y3, Y3
	VANDPS       Y14, Y4, Y4
	VANDPS       Y14, Y5, Y5
	VSUBPS       Y4, Y2, Y2
	VSUBPS       Y5, Y3, Y3
	VCMPPS       $2, Y12, Y2, Y2                 // at most the length
	VCMPPS       $2, Y13, Y3, Y3                 // at most the width
	VANDPS       Y3, Y2, Y2
	VMOVMSKPS    Y2, AX
	MOVB         AX, (R8)
	INCQ         R8
	ADDQ         $wallPack__size, DI

more:
	DECQ CX
	JGE  pack

	VZEROUPPER
	RET
