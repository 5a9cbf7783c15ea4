//go:build !purego

#include "textflag.h"

// FOUR puts in out a bit for each of the four lanes at offset. It multiplies and adds apart, to round as Go does.
#define FOUR(offset, out) \
	VSUBPD    offset(SI)(CX*1), Y0, Y3 \
	VSUBPD    offset(DI)(CX*1), Y1, Y4 \
	VMULPD    Y3, Y3, Y3               \
	VMULPD    Y4, Y4, Y4               \
	VADDPD    Y4, Y3, Y3               \
	VCMPPD    $0x12, Y2, Y3, Y3        \
	VMOVMSKPD Y3, out

// func maskWithinAVX2(x, y *[64]float64, eights int, centreX, centreY, limit float64) uint64
TEXT ·maskWithinAVX2(SB), NOSPLIT, $0-56
	MOVQ         x+0(FP), SI
	MOVQ         y+8(FP), DI
	MOVQ         eights+16(FP), CX
	VBROADCASTSD centreX+24(FP), Y0
	VBROADCASTSD centreY+32(FP), Y1
	VBROADCASTSD limit+40(FP), Y2
	SHLQ         $6, CX
	XORQ         AX, AX

eight:
	FOUR(-32, BX)
	FOUR(-64, DX)
	SHLQ $4, BX
	ORQ  DX, BX
	SHLQ $8, AX
	ORQ  BX, AX
	SUBQ $64, CX
	JG   eight

	VZEROUPPER
	MOVQ AX, ret+48(FP)
	RET

// FOUR_IN_BOX is FOUR for the box from Y0, Y1 to Y2, Y3.
#define FOUR_IN_BOX(offset, out) \
	VCMPPD    $0x12, offset(SI)(CX*1), Y0, Y4 \
	VCMPPD    $0x12, offset(DI)(CX*1), Y1, Y5 \
	VCMPPD    $0x1d, offset(SI)(CX*1), Y2, Y6 \
	VCMPPD    $0x1d, offset(DI)(CX*1), Y3, Y7 \
	VANDPD    Y5, Y4, Y4                      \
	VANDPD    Y7, Y6, Y6                      \
	VANDPD    Y6, Y4, Y4                      \
	VMOVMSKPD Y4, out

// func maskInBoxAVX2(x, y *[64]float64, eights int, box *Box) uint64
TEXT ·maskInBoxAVX2(SB), NOSPLIT, $0-40
	MOVQ         x+0(FP), SI
	MOVQ         y+8(FP), DI
	MOVQ         eights+16(FP), CX
	MOVQ         box+24(FP), AX
	VBROADCASTSD (AX), Y0
	VBROADCASTSD 8(AX), Y1
	VBROADCASTSD 16(AX), Y2
	VBROADCASTSD 24(AX), Y3
	SHLQ         $6, CX
	XORQ         AX, AX

eight:
	FOUR_IN_BOX(-32, BX)
	FOUR_IN_BOX(-64, DX)
	SHLQ $4, BX
	ORQ  DX, BX
	SHLQ $8, AX
	ORQ  BX, AX
	SUBQ $64, CX
	JG   eight

	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
