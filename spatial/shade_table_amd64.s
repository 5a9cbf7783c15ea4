//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func scoreLines(lines []tableLine, packs *wallPack, rowLength int, eyeX, eyeY float32)
// There must be at least one line, and one pack in a row.
TEXT ·scoreLines(SB), NOSPLIT, $0-48
	MOVQ         lines_base+0(FP), SI
	MOVQ         lines_len+8(FP), CX
	MOVQ         packs+24(FP), DI
	MOVQ         rowLength+32(FP), R8
	VBROADCASTSS eyeX+40(FP), Y10
	VBROADCASTSS eyeY+44(FP), Y11
	VADDPS       Y10, Y10, Y12        // 2e
	VADDPS       Y11, Y11, Y13
	VPCMPEQD     Y14, Y14, Y14
	VPSRLD       $1, Y14, Y14         // all but the sign bit
	VPSRLD       $24, Y14, Y9
	VPSLLD       $23, Y9, Y9          // 1.0, the highest score

line:
	VBROADCASTSS tableLine_x(SI), Y0
	VBROADCASTSS tableLine_y(SI), Y1
	MOVL         tableLine_firstPack(SI), AX
	IMULQ        $wallPack__size, AX
	ADDQ         DI, AX
	VMULPS       Y1, Y10, Y2
	VFNMADD231PS Y0, Y11, Y2          // -(d × e)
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
	VMOVSS       X3, tableLine_score(SI)
	ADDQ         $tableLine__size, SI
	DECQ         CX
	JNZ          line
	VZEROUPPER
	RET
