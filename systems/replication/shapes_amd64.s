//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func shapeMoves(m *moveBatch, slots []slot) (others uint32)
TEXT ·shapeMoves(SB), NOSPLIT, $0-36
	MOVQ m+0(FP), AX
	MOVQ slots_base+8(FP), SI
	MOVQ moveBatch_shapes(AX), DI
	MOVQ moveBatch_rest(AX), R8
	MOVQ moveBatch_travels(AX), R9
	MOVQ moveBatch_lows(AX), R10
	MOVQ moveBatch_list(AX), R11
	MOVQ moveBatch_others(AX), R12
	XORL R13, R13
	XORL CX, CX
	JMP  more

next:
	// Which slots changed in more cannot be foreseen, so they go through the motions as slot 0, which never moves.
	MOVL    (SI)(CX*4), AX
	MOVL    AX, BX
	SHRL    $6, BX
	MOVQ    (R8)(BX*8), BX
	XORL    DX, DX
	BTQ     AX, BX
	CMOVLCS DX, AX
	MOVL    CX, (R12)(R13*4)
	ADCL    DX, R13
	MOVWLZX (R9)(AX*2), BX
	CMPL    BX, $const_shortTravels
	JAE     long

	MOVBLZX moveShapes_of(DI)(BX*1), BX
	IMUL3L  $moveShape__size, BX, BX
	ADDQ    DI, BX
	MOVQ    (R10)(AX*8), AX
	MOVQ    AX, DX
	MOVQ    AX, R14
	ANDQ    (moveShape_masks+0)(BX), AX
	ANDQ    (moveShape_masks+8)(BX), DX
	ANDQ    (moveShape_masks+16)(BX), R14
	IMULQ   (moveShape_scales+0)(BX), AX
	IMULQ   (moveShape_scales+8)(BX), DX
	IMULQ   (moveShape_scales+16)(BX), R14
	ADDQ    DX, AX
	ADDQ    R14, AX
	SHRQ    $const_shapeShift, AX
	ADDQ    moveShape_frame(BX), AX
	MOVQ    AX, (R11)(CX*8)

skip:
	INCQ CX

more:
	CMPQ CX, slots_len+16(FP)
	JLT  next
	MOVL R13, others+32(FP)
	RET

long:
	INCL R13
	JMP  skip
