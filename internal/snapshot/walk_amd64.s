//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func walkOnAVX2(w *walk, moved []Slot) (done int)
TEXT ·walkOnAVX2(SB), NOSPLIT, $0-40
	MOVQ         w+0(FP), DI
	MOVQ         moved_base+8(FP), SI
	VMOVDDUP     walk_step(DI), X1
	MOVQ         $0x4338000000000000, AX // schema's rounder, as a float and as bits
	VMOVQ        AX, X2
	VPBROADCASTQ X2, X2
	MOVQ         walk_tick(DI), R8
	LEAQ         -1(R8), R9
	MOVL         R8, R10                 // the tick's part of a glance
	ANDL         $15, R10
	SHLL         $24, R10
	XORQ         R11, R11
	JMP          more

next:
	MOVL   (SI)(R11*4), AX
	IMUL3Q $Place__size, AX, BX
	ADDQ   walk_places(DI), BX
	IMUL3Q $AxesCell__size, AX, CX
	ADDQ   walk_cells(DI), CX
	CMPQ   R9, Trail_ChangedAt(CX)
	JNE    end

	VMULSD 16(BX), X1, X0
	VADDSD X2, X0, X0
	VPSUBQ X2, X0, X0
	VMOVQ  X0, DX
	CMPQ   DX, AxesCell_Height(CX)
	JNE    end

	// The stride goes in DX.
	VMULPD   (BX), X1, X0
	VADDPD   X2, X0, X0
	VPSUBQ   X2, X0, X0
	VPSUBQ   AxesCell_X(CX), X0, X3
	VPXOR    X4, X4, X4
	VPSUBQ   X3, X4, X4
	VBLENDVPD X3, X4, X3, X3
	VMOVQ    X3, DX
	VPEXTRQ  $1, X3, BX
	CMPQ     BX, DX
	CMOVQHI  BX, DX
	LEAQ     -1(DX), BX
	CMPQ     BX, $(const_longestStride-1)
	JAE      end

	VMOVDQU X0, AxesCell_X(CX)
	MOVQ    Trail_newer(CX), BX
	MOVQ    (Trail_older-1)(CX), R12 // one byte early, which shifts in the oldest of the newer
	SHLQ    $8, BX
	ORQ     DX, BX
	MOVQ    R8, Trail_ChangedAt(CX)
	MOVQ    BX, Trail_newer(CX)
	MOVQ    R12, Trail_older(CX)

	IMUL3Q  $Glance__size, AX, DX
	ADDQ    walk_glances(DI), DX
	MOVQ    BX, Glance_newer(DX)
	MOVL    R12, Glance_older(DX)
	MOVQ    R8, BX
	SUBQ    AxesCell_HeightChangedAt(CX), BX
	MOVL    $const_glanceTicks, CX
	CMPQ    BX, CX
	CMOVQHI CX, BX
	SHLL    $28, BX
	ORL     R10, BX
	VMOVD   X0, CX
	VPEXTRD $2, X0, R12
	ANDL    $0xfff, CX
	ANDL    $0xfff, R12
	SHLL    $12, R12
	ORL     CX, BX
	ORL     R12, BX
	MOVL    BX, Glance_rest(DX)

	MOVQ walk_stamps(DI), DX
	MOVL R8, (DX)(AX*4)
	MOVQ walk_placed(DI), DX
	MOVL AX, BX
	SHRL $6, BX
	MOVQ (DX)(BX*8), CX
	BTSQ AX, CX
	MOVQ CX, (DX)(BX*8)
	INCQ R11

more:
	CMPQ R11, moved_len+16(FP)
	JLT  next

end:
	MOVQ R11, done+32(FP)
	RET
