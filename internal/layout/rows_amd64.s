//go:build !purego

#include "textflag.h"

// func differingRowsAVX2(now []byte, was *byte, size int, mask *int32) (differ uint64)
//
// It goes from the last row to the first, so that each adds the lowest bit. Masked loads read nothing past a row
// of the game's. The copy has room past its end.
TEXT ·differingRowsAVX2(SB), NOSPLIT, $0-56
	MOVQ    now_base+0(FP), SI
	MOVQ    now_len+8(FP), CX
	MOVQ    was+24(FP), DI
	MOVQ    size+32(FP), DX
	MOVQ    mask+40(FP), AX
	VMOVDQU (AX), Y4
	VMOVDQU 32(AX), Y5
	XORL    AX, AX
	SUBQ    DX, CX
	CMPQ    DX, $32
	JA      wide

narrow:
	VPMASKMOVD (SI)(CX*1), Y4, Y0
	VPCMPEQD   (DI)(CX*1), Y0, Y0
	VPANDN     Y4, Y0, Y0
	VPMOVMSKB  Y0, BX
	NEGL       BX
	ADCQ       AX, AX
	SUBQ       DX, CX
	JGE        narrow
	JMP        done

wide:
	VMOVDQU    (SI)(CX*1), Y0
	VPMASKMOVD 32(SI)(CX*1), Y5, Y1
	VPCMPEQD   (DI)(CX*1), Y0, Y0
	VPCMPEQD   32(DI)(CX*1), Y1, Y1
	VPANDN     Y4, Y0, Y0
	VPANDN     Y5, Y1, Y1
	VPOR       Y1, Y0, Y0
	VPMOVMSKB  Y0, BX
	NEGL       BX
	ADCQ       AX, AX
	SUBQ       DX, CX
	JGE        wide

done:
	VZEROUPPER
	MOVQ AX, differ+48(FP)
	RET

// COMPARE copies 32 bytes at offset, and leaves ones in each of their rows that was the same.
#define COMPARE(equal, offset, out) \
	VMOVDQU offset(SI), Y2   \
	equal   offset(DI), Y2, out \
	VMOVDQU Y2, offset(DI)

#define NEXT(bytes, maskBytes, loop) \
	ADDQ $bytes, SI     \
	ADDQ $bytes, DI     \
	ADDQ $maskBytes, DX \
	SUBQ $bytes, CX     \
	JNZ  loop           \
	VZEROUPPER          \
	RET

// func updateNarrowAVX2(now []byte, was *byte, size int, differ *uint64)
TEXT ·updateNarrowAVX2(SB), NOSPLIT, $0-48
	MOVQ now_base+0(FP), SI
	MOVQ now_len+8(FP), CX
	MOVQ was+24(FP), DI
	MOVQ size+32(FP), AX
	MOVQ differ+40(FP), DX
	CMPQ AX, $2
	JEQ  twos
	CMPQ AX, $4
	JEQ  fours
	JA   eights

ones:
	COMPARE(VPCMPEQB, 0, Y0)
	VPMOVMSKB Y0, AX
	NOTL      AX
	ORL       AX, (DX)
	NEXT(32, 4, ones)

twos:
	COMPARE(VPCMPEQW, 0, Y0)
	VEXTRACTI128 $1, Y0, X1
	VPACKSSWB    X1, X0, X0
	VPMOVMSKB    X0, AX
	NOTL         AX
	ORW          AX, (DX)
	NEXT(32, 2, twos)

fours:
	COMPARE(VPCMPEQD, 0, Y0)
	VMOVMSKPS Y0, AX
	NOTL      AX
	ORB       AX, (DX)
	NEXT(32, 1, fours)

eights:
	COMPARE(VPCMPEQQ, 0, Y0)
	COMPARE(VPCMPEQQ, 32, Y1)
	VMOVMSKPD Y0, AX
	VMOVMSKPD Y1, BX
	SHLL      $4, BX
	ORL       BX, AX
	NOTL      AX
	ORB       AX, (DX)
	NEXT(64, 1, eights)
