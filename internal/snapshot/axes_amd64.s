//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// VALUE leaves the address of value CX in AX.
#define VALUE \
	MOVQ  indexes, AX    \
	MOVL  (AX)(CX*4), AX \
	IMULQ R8, AX         \
	ADDQ  BX, AX

// MOVE takes the place in Y0. Every one is listed, and only those that differ are counted, so that nothing branches.
#define MOVE(leave) \
	VANDPD       Y7, Y0, Y0                \
	MOVL         (SI)(CX*4), DX            \
	IMUL3Q       $Place__size, DX, AX      \
	VSUBPD       Y0, Y0, Y1                \
	VPTEST       Y1, Y1                    \
	JNZ          leave                     \
	CMPB         Place_Valid(DI)(AX*1), $0 \
	JEQ          leave                     \
	VPXOR        (DI)(AX*1), Y0, Y1        \
	VMOVDQU      X0, (DI)(AX*1)            \
	VEXTRACTF128 $1, Y0, X2                \
	VMOVQ        X2, 16(DI)(AX*1)          \
	MOVL         DX, (R13)(R9*4)           \
	IMUL3Q       $point__size, R9, AX      \
	VMOVDQU      Y0, (R14)(AX*1)           \
	VPTEST       Y7, Y1                    \
	SETNE        R15                       \
	ADDQ         R15, R9

#define NEXT(loop) \
	INCQ CX        \
	CMPQ CX, total \
	JB   loop      \
	JMP  done

#define LEAVE \
	MOVQ left+56(FP), AX \
	BTSQ CX, AX          \
	MOVQ AX, left+56(FP)

#define indexes 0(SP)
#define total 8(SP)

// func moveAVX2(a *axes, from *delta.Values, slots *Slot, places *Place, moved *Slot, movedTo *spatial.Point) (count int, left uint64)
TEXT ·moveAVX2(SB), NOSPLIT, $16-64
	MOVQ    from+8(FP), AX
	MOVQ    values_Column(AX), BX
	MOVQ    values_Size(AX), R8
	MOVQ    values_Indexes(AX), CX
	MOVQ    CX, indexes
	MOVQ    (values_Indexes+8)(AX), CX
	MOVQ    CX, total
	MOVQ    slots+16(FP), SI
	MOVQ    places+24(FP), DI
	MOVQ    moved+32(FP), R13
	MOVQ    movedTo+40(FP), R14
	MOVQ    a+0(FP), AX
	VMOVDQU axes_masks(AX), Y7
	MOVQ    axes_offsets(AX), R10
	MOVQ    (axes_offsets+8)(AX), R11
	MOVQ    (axes_offsets+16)(AX), R12
	XORL    CX, CX
	XORL    R9, R9
	XORL    R15, R15
	MOVQ    CX, left+56(FP)
	CMPQ    axes_size(AX), $4
	JNE     float64s

float32s:
	VALUE
	VMOVSS    (AX)(R10*1), X0
	VINSERTPS $0x10, (AX)(R11*1), X0, X0
	VINSERTPS $0x20, (AX)(R12*1), X0, X0
	VCVTPS2PD X0, Y0
	MOVE(leave32)
	NEXT(float32s)

leave32:
	LEAVE
	NEXT(float32s)

float64s:
	VALUE
	VMOVSD      (AX)(R10*1), X0
	VMOVHPD     (AX)(R11*1), X0, X0
	VMOVSD      (AX)(R12*1), X1
	VINSERTF128 $1, X1, Y0, Y0
	MOVE(leave64)
	NEXT(float64s)

leave64:
	LEAVE
	NEXT(float64s)

done:
	VZEROUPPER
	MOVQ R9, count+48(FP)
	RET
