//go:build !purego

#include "textflag.h"

// func prefetch(from unsafe.Pointer, size uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ from+0(FP), AX
	MOVQ size+8(FP), CX
	ADDQ AX, CX
	ANDQ $-64, AX

line:
	PREFETCHT1 (AX)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JB         line
	RET

// func prefetchEach(table unsafe.Pointer, size uintptr, indexes []uint32)
TEXT ·prefetchEach(SB), NOSPLIT, $0-40
	MOVQ table+0(FP), AX
	MOVQ size+8(FP), DX
	MOVQ indexes_base+16(FP), SI
	MOVQ indexes_len+24(FP), CX
	LEAQ (SI)(CX*4), CX
	JMP  more

next:
	MOVL       (SI), BX
	IMULQ      DX, BX
	PREFETCHT1 (AX)(BX*1)
	ADDQ       $4, SI

more:
	CMPQ SI, CX
	JB   next
	RET
