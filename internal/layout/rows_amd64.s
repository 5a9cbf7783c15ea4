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
