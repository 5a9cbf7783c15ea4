//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA floats<>+0(SB)/8, $1.0
DATA floats<>+8(SB)/8, $0x8000000000000000 // the sign
DATA floats<>+16(SB)/8, $0x7ff0000000000000 // infinity
GLOBL floats<>(SB), RODATA|NOPTR, $24

// DOT leaves the dot product in every lane of Y2, added in the order of rotation.dot.
#define DOT(a, b) \
	VMULPD     a, b, Y2       \
	VPERMILPD  $5, Y2, Y3     \
	VADDPD     Y3, Y2, Y2     \
	VPERM2F128 $1, Y2, Y2, Y3 \
	VADDPD     Y3, Y2, Y2

// func mixNarrowAVX2(pairs []Pair, offset uintptr)
TEXT ·mixNarrowAVX2(SB), NOSPLIT, $0-32
	MOVQ         pairs_base+0(FP), SI
	MOVQ         pairs_len+8(FP), CX
	MOVQ         offset+24(FP), DX
	VBROADCASTSD floats<>+0(SB), Y12
	VBROADCASTSD floats<>+8(SB), Y11
	VBROADCASTSD floats<>+16(SB), Y10
	VXORPD       Y9, Y9, Y9
	TESTQ        CX, CX
	JZ           done

pair:
	MOVQ         Pair_From(SI), AX
	MOVQ         Pair_To(SI), BX
	MOVQ         Pair_Into(SI), DI
	VCVTPS2PD    (AX)(DX*1), Y0
	VCVTPS2PD    (BX)(DX*1), Y1
	VBROADCASTSD Pair_Share(SI), Y4

	// Y7 is to have ones where the mix is taken: not if the two are equal, nor if it has no length.
	VCMPPD     $4, Y1, Y0, Y7
	VPERMILPD  $5, Y7, Y3
	VORPD      Y3, Y7, Y7
	VPERM2F128 $1, Y7, Y7, Y3
	VORPD      Y3, Y7, Y7

	DOT(Y0, Y1)
	VCMPPD $1, Y9, Y2, Y2
	VANDPD Y11, Y2, Y2
	VSUBPD Y4, Y12, Y5
	VXORPD Y2, Y4, Y4
	VMULPD Y5, Y0, Y5
	VMULPD Y4, Y1, Y1
	VADDPD Y1, Y5, Y1

	DOT(Y1, Y1)
	VSQRTSD      X2, X2, X2
	VDIVSD       X2, X12, X2
	VBROADCASTSD X2, Y2
	VMULPD       Y2, Y1, Y1
	VCMPPD       $1, Y10, Y2, Y3
	VCMPPD       $1, Y2, Y9, Y2
	VANDPD       Y3, Y7, Y7
	VANDPD       Y2, Y7, Y7
	VBLENDVPD    Y7, Y1, Y0, Y0
	VCVTPD2PSY   Y0, X0
	VMOVUPS      X0, (DI)(DX*1)

	ADDQ $Pair__size, SI
	DECQ CX
	JNZ  pair

done:
	VZEROUPPER
	RET
