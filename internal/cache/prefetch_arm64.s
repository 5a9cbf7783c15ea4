//go:build !purego

#include "textflag.h"

// func prefetch(from unsafe.Pointer, size uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVD from+0(FP), R0
	MOVD size+8(FP), R1
	ADD  R0, R1
	AND  $-64, R0

line:
	PRFM (R0), PLDL2KEEP
	ADD  $64, R0
	CMP  R1, R0
	BLO  line
	RET

// func prefetchEach(table unsafe.Pointer, size uintptr, indexes []uint32)
TEXT ·prefetchEach(SB), NOSPLIT, $0-40
	MOVD table+0(FP), R0
	MOVD size+8(FP), R1
	MOVD indexes_base+16(FP), R2
	MOVD indexes_len+24(FP), R3
	CBZ  R3, end

next:
	MOVWU.P 4(R2), R4
	MUL     R1, R4, R4
	ADD     R0, R4, R4
	PRFM    (R4), PLDL2KEEP
	SUB     $1, R3, R3
	CBNZ    R3, next

end:
	RET
