//go:build !purego

#include "textflag.h"

// SCALED multiplies the bytes of a register by the factor, a half of each at a time.
#define SCALED(bytes, high, nibbles, lows, highs) \
	VPSRLQ  $4, bytes, high       \
	VPAND   nibbles, bytes, bytes \
	VPAND   nibbles, high, high   \
	VPSHUFB bytes, lows, bytes    \
	VPSHUFB high, highs, high     \
	VPXOR   high, bytes, bytes

// func addScaledAVX2(sum *byte, from []byte, table *products)
TEXT ·addScaledAVX2(SB), NOSPLIT, $0-40
	MOVQ           sum+0(FP), DI
	MOVQ           from_base+8(FP), SI
	MOVQ           from_len+16(FP), CX
	MOVQ           table+32(FP), AX
	VBROADCASTI128 (AX), Y3
	VBROADCASTI128 16(AX), Y4
	MOVL           $15, AX
	VMOVD          AX, X2
	VPBROADCASTB   X2, Y2
	JMP            more

block:
	VMOVDQU (SI)(CX*1), Y0
	SCALED(Y0, Y1, Y2, Y3, Y4)
	VPXOR   (DI)(CX*1), Y0, Y0
	VMOVDQU Y0, (DI)(CX*1)

more:
	SUBQ $32, CX
	JGE  block
	CMPQ CX, $-32
	JEQ  done

	VMOVDQU (SI), X0
	SCALED(X0, X1, X2, X3, X4)
	VPXOR   (DI), X0, X0
	VMOVDQU X0, (DI)

done:
	VZEROUPPER
	RET
