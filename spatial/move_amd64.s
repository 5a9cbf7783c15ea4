//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func moveWithinBlocksAVX2(ix *Index, ids []uint32, to *Point) (done int)
TEXT ·moveWithinBlocksAVX2(SB), NOSPLIT, $0-48
	MOVQ ix+0(FP), DI
	MOVQ ids_base+8(FP), SI
	MOVQ to+32(FP), R8
	MOVQ Index_spots(DI), R9
	MOVQ Index_blocks(DI), R10
	MOVQ Index_contents(DI), R11
	MOVQ Index_places(DI), R12
	MOVQ (Index_spots+8)(DI), R13
	XORQ CX, CX
	JMP  more

next:
	MOVL  (SI)(CX*4), AX
	CMPQ  AX, R13
	JAE   skip
	MOVL  (R9)(AX*4), BX
	MOVL  BX, DX
	ANDL  $-const_lanes, DX // the block's number times 64
	JZ    skip

	// It is left to Go unless Min <= place < Max.
	VBROADCASTF128 (R8), Y0
	VCMPPD         $0x1d, block_bounds(R10)(DX*1), Y0, Y1
	VMOVMSKPD      Y1, DI
	CMPL           DI, $3
	JNE            end

	ADDQ       AX, AX
	VMOVUPD    X0, (R12)(AX*8)
	VCVTPD2PSX X0, X0
	IMUL3Q     $(contents__size/const_lanes), DX, DX
	MOVL       BX, DI
	ANDL       $56, DI
	LEAQ       (DX)(DI*8), DX
	ANDL       $7, BX
	LEAQ       (DX)(BX*4), DX
	VMOVSS     X0, (R11)(DX*1)
	VEXTRACTPS $1, X0, 32(R11)(DX*1)

skip:
	ADDQ $Point__size, R8
	INCQ CX

more:
	CMPQ CX, ids_len+16(FP)
	JLT  next

end:
	VZEROUPPER
	MOVQ CX, done+40(FP)
	RET
