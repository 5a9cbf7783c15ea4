//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Packing works within halves of a register. This puts its groups of four lanes back in order.
DATA inOrder<>+0(SB)/8, $0x0703060205010400
GLOBL inOrder<>(SB), RODATA|NOPTR, $8

// EXCESS is circle.excess for the eight lanes at offset. The least so far stays in Y4.
#define EXCESS(offset, out) \
	VSUBPS      offset(SI), Y0, out     \
	VSUBPS      (offset+32)(SI), Y1, Y6 \
	VFMSUB213PS Y2, out, out            \
	VFMADD231PS Y6, Y6, out             \
	VPMINUD     out, Y4, Y4

// SIGNS puts in out the signs of the excesses of the 32 lanes at offset.
#define SIGNS(offset, out) \
	EXCESS(offset, Y7)        \
	EXCESS((offset+64), Y8)   \
	EXCESS((offset+128), Y9)  \
	EXCESS((offset+192), Y10) \
	VPACKSSDW Y8, Y7, Y7      \
	VPACKSSDW Y10, Y9, Y9     \
	VPACKSSWB Y9, Y7, Y7      \
	VPERMD    Y7, Y5, Y7      \
	VPMOVMSKB Y7, out

// func narrowSurelyAVX2(blocks *contents, probes *probe, chosen []uint32, c *circle) (done int)
TEXT ·narrowSurelyAVX2(SB), NOSPLIT, $0-56
	MOVQ         blocks+0(FP), R8
	MOVQ         probes+8(FP), R9
	MOVQ         chosen_base+16(FP), R10
	MOVQ         c+40(FP), AX
	VBROADCASTSS circle_x(AX), Y0
	VBROADCASTSS circle_y(AX), Y1
	VBROADCASTSS circle_inner(AX), Y2
	VPBROADCASTD circle_doubt(AX), Y3
	VPMOVZXBD    inOrder<>(SB), Y5
	XORQ         CX, CX
	JMP          more

next:
	MOVL     (R10)(CX*4), DI
	IMUL3Q   $probe__size, DI, DI
	ADDQ     R9, DI
	MOVL     probe_number(DI), SI
	IMUL3Q   $contents__size, SI, SI
	ADDQ     R8, SI
	VPCMPEQD Y4, Y4, Y4
	SIGNS(0, AX)
	SIGNS(256, BX)
	VPMAXUD  Y3, Y4, Y4
	VPCMPEQD Y3, Y4, Y4
	VPTEST   Y4, Y4
	JNZ      end
	SHLQ     $32, BX
	ORQ      BX, AX
	ANDQ     AX, probe_lanes(DI)
	INCQ     CX

more:
	CMPQ CX, chosen_len+24(FP)
	JLT  next

end:
	VZEROUPPER
	MOVQ CX, done+48(FP)
	RET

// func inBoxAVX2(rough *roughLanes, box *roughBox) uint64
TEXT ·inBoxAVX2(SB), NOSPLIT, $0-24
	MOVQ         rough+0(FP), SI
	MOVQ         box+8(FP), AX
	VBROADCASTSS roughBox_minX(AX), Y0
	VBROADCASTSS roughBox_minY(AX), Y1
	VBROADCASTSS roughBox_maxX(AX), Y2
	VBROADCASTSS roughBox_maxY(AX), Y3
	MOVQ         $(const_lanes*8), CX
	XORQ         AX, AX

eight:
	VCMPPS    $0x12, -64(SI)(CX*1), Y0, Y4
	VCMPPS    $0x12, -32(SI)(CX*1), Y1, Y5
	VCMPPS    $0x1d, -64(SI)(CX*1), Y2, Y6
	VCMPPS    $0x1d, -32(SI)(CX*1), Y3, Y7
	VANDPS    Y5, Y4, Y4
	VANDPS    Y7, Y6, Y6
	VANDPS    Y6, Y4, Y4
	VMOVMSKPS Y4, BX
	SHLQ      $8, AX
	ORQ       BX, AX
	SUBQ      $64, CX
	JG        eight

	VZEROUPPER
	MOVQ AX, ret+16(FP)
	RET
