//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA floats<>+0(SB)/8, $0x4338000000000000 // a small integer that is added to these bits is added to the float
DATA floats<>+8(SB)/8, $1.0
GLOBL floats<>(SB), RODATA|NOPTR, $16

// func storeAVX2(of *group, s *Stores, words *uint64) (left uint64)
//
// A lane past the group's fields has the first lane's offset, so the lanes are stored last to first.
TEXT ·storeAVX2(SB), NOSPLIT, $0-32
	MOVQ         of+0(FP), BX
	MOVQ         s+8(FP), SI
	MOVQ         group_offsets(BX), R10
	MOVQ         (group_offsets+8)(BX), R11
	MOVQ         (group_offsets+16)(BX), R12
	MOVQ         (group_offsets+24)(BX), R13
	MOVQ         words+16(FP), R8
	MOVQ         group_source(BX), R9
	VMOVDQU      group_highest(BX), Y12
	VMOVDQU      group_lowest(BX), Y11
	VMOVDQU      group_stepsPerUnit(BX), Y10
	VPXOR        Y7, Y7, Y7
	VPCMPEQQ     group_mask(BX), Y7, Y7       // the padding
	VBROADCASTSD floats<>+0(SB), Y9
	VBROADCASTSD floats<>+8(SB), Y8
	VBLENDVPD    Y7, Y8, Y10, Y10
	XORL         CX, CX
	XORL         R15, R15

row:
	MOVL     Stores_starts(SI)(CX*4), AX
	MOVQ     Stores_values(SI)(CX*8), DI
	VPANDN   (R8)(AX*8), Y7, Y0

	// The first and last words of a range stand for its ends, which the plan knows.
	VPCMPGTQ  Y11, Y0, Y1
	VPCMPGTQ  Y0, Y12, Y2
	VPAND     Y1, Y2, Y1
	VMOVMSKPD Y1, AX
	CMPL      AX, $15
	JNE       leave

	VPADDQ Y9, Y0, Y0
	VSUBPD Y9, Y0, Y0
	VDIVPD Y10, Y0, Y0
	CMPQ   R9, $const_float64Source
	JB     narrow
	JEQ    wide

	// This is Quaternion.SetRotation, with the same order of operations.
	VMULPD       Y0, Y0, Y1
	VPERMILPD    $1, X1, X2
	VADDSD       X2, X1, X2
	VEXTRACTF128 $1, Y1, X1
	VADDSD       X1, X2, X2
	VBROADCASTSD X2, Y2
	VADDPD       Y0, Y0, Y0
	VSUBPD       Y2, Y8, Y1
	VBLENDPD     $8, Y1, Y0, Y0
	VADDPD       Y2, Y8, Y2
	VDIVPD       Y2, Y0, Y0
	CMPQ         R9, $const_quaternion64Source
	JEQ          wideQuaternion
	VCVTPD2PSY   Y0, X0
	VEXTRACTPS   $3, X0, (DI)(R13*1)
	JMP          narrowed

narrow:
	VCVTPD2PSY Y0, X0

narrowed:
	VEXTRACTPS $2, X0, (DI)(R12*1)
	VEXTRACTPS $1, X0, (DI)(R11*1)
	VMOVSS     X0, (DI)(R10*1)

next:
	INCQ CX
	CMPQ CX, Stores_count(SI)
	JLT  row
	VZEROUPPER
	MOVQ R15, left+24(FP)
	RET

wideQuaternion:
	VEXTRACTF128 $1, Y0, X1
	VMOVHPD      X1, (DI)(R13*1)

wide:
	VEXTRACTF128 $1, Y0, X1
	VMOVSD       X1, (DI)(R12*1)
	VMOVHPD      X0, (DI)(R11*1)
	VMOVSD       X0, (DI)(R10*1)
	JMP          next

leave:
	BTSQ CX, R15
	JMP  next
