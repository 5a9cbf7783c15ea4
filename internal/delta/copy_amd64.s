//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func copyAVX2(rs *Records, ids []uint64, slots *uint32, out *byte, length uint, tail uint64) (newLength uint, newTail uint64)
//
// What is written is whole bytes up to DI, and then R13 bits in R12.
TEXT ·copyAVX2(SB), NOSPLIT, $0-80
	MOVQ rs+0(FP), AX
	MOVQ Records_BySlot(AX), R8
	MOVQ (Records_Arena+Arena_bytes)(AX), R9
	MOVQ ids_base+8(FP), R10
	MOVQ ids_len+16(FP), R11
	MOVQ slots+32(FP), SI
	MOVQ length+48(FP), R13
	MOVQ R13, DI
	SHRQ $3, DI
	ADDQ out+40(FP), DI
	ANDL $7, R13
	MOVQ tail+56(FP), R12

word:
	MOVQ  (R10), BX
	TESTQ BX, BX
	JZ    nextWord

id:
	TZCNTQ  BX, AX
	MOVL    (SI)(AX*4), AX
	MOVQ    (R8)(AX*8), AX
	MOVBLZX AL, DX
	SHRQ    $const_payloadShift, AX
	CMPL    DX, $const_longFlag
	JEQ     long
	SHLXQ   R13, AX, AX
	ORQ     AX, R12
	LEAL    1(R13)(DX*1), CX

put:
	MOVQ  R12, (DI)
	MOVL  CX, R13
	ANDL  $7, R13
	ANDL  $56, CX
	SHRXQ CX, R12, R12
	SHRL  $3, CX
	ADDQ  CX, DI
	BLSRQ BX, BX
	JNZ   id

nextWord:
	ADDQ $8, R10
	ADDQ $(64*4), SI
	DECQ R11
	JNZ  word

	SUBQ out+40(FP), DI
	LEAQ (R13)(DI*8), DI
	MOVQ DI, newLength+64(FP)
	MOVQ R12, newTail+72(FP)
	VZEROUPPER
	RET

long:
	// Each 32 bytes are shifted into place, with the top bits of the 8 before them. The first of those are the
	// record's length, whose top bits are zero.
	ADDQ  R9, AX
	VMOVD R13, X1
	MOVL  $64, CX
	SUBL  R13, CX
	VMOVD CX, X2
	VMOVQ R12, X3
	MOVQ  -const_lengthBytes(AX), R14
	ADDQ  R14, R13
	MOVQ  R13, DX
	SHRQ  $3, DX
	XORL  CX, CX

shift:
	VMOVDQU (AX)(CX*1), Y0
	VMOVDQU -8(AX)(CX*1), Y4
	VPSLLQ  X1, Y0, Y0
	VPSRLQ  X2, Y4, Y4
	VPOR    Y4, Y0, Y0
	VPOR    Y3, Y0, Y0
	VMOVDQU Y0, (DI)(CX*1)
	VPXOR   X3, X3, X3
	ADDQ    $32, CX
	CMPQ    CX, DX
	JB      shift

	// The bits in hand are now the record's last.
	ADDQ    DX, DI
	ANDL    $7, R13
	SUBQ    R13, R14
	MOVQ    R14, CX
	SHRQ    $3, CX
	MOVWLZX (AX)(CX*1), R12
	ANDL    $7, R14
	SHRXL   R14, R12, R12
	BZHIL   R13, R12, R12
	LEAL    1(R13), CX
	JMP     put

// FIND shifts into ids whether the slot at offset is in the set at AX. A gather would take twice as long.
#define FIND(offset, ids) \
	MOVL  (4*(offset))(SI), DX \
	SHRXL R8, DX, R9           \
	MOVL  (AX)(R9*4), R9       \
	BTL   DX, R9               \
	ADCL  ids, ids

#define FINDFOUR(offset) \
	FIND(offset+3, BX)   \
	FIND(offset+35, R10) \
	FIND(offset+2, BX)   \
	FIND(offset+34, R10) \
	FIND(offset+1, BX)   \
	FIND(offset+33, R10) \
	FIND(offset, BX)     \
	FIND(offset+32, R10)

// func findIDsAVX2(among, ids *uint64, slots []uint32)
TEXT ·findIDsAVX2(SB), NOSPLIT, $0-40
	MOVQ among+0(FP), AX
	MOVQ ids+8(FP), DI
	MOVQ slots_base+16(FP), SI
	MOVQ slots_len+24(FP), CX
	MOVL $5, R8

word:
	FINDFOUR(28)
	FINDFOUR(24)
	FINDFOUR(20)
	FINDFOUR(16)
	FINDFOUR(12)
	FINDFOUR(8)
	FINDFOUR(4)
	FINDFOUR(0)
	MOVL BX, (DI)
	MOVL R10, 4(DI)
	ADDQ $8, DI
	ADDQ $(64*4), SI
	SUBQ $64, CX
	JNZ  word
	RET
