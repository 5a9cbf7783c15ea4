//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// DIFFER leaves a component's new words in Y0 and their steps in Y1, and fills in its difference.
#define DIFFER \
	MOVL         (R10)(CX*4), AX              \
	VMOVDQU      (SI), Y0                     \
	VPSUBQ       (R9)(AX*8), Y0, Y1           \
	VMOVDQU      (R8)(AX*8), Y2               \
	VMOVDQU      Y2, difference_formerSteps(DI) \
	VPBROADCASTQ (BX)(AX*8), Y3               \
	VPCMPEQQ     Y13, Y3, Y3                  \
	VPAND        Y3, Y2, Y2                   \
	VPSUBQ       Y2, Y1, Y2                   \
	VPADDQ       Y11, Y2, Y2                  \
	VPAND        Y12, Y2, Y2                  \
	VPSUBQ       Y11, Y2, Y2                  \
	VPCMPGTQ     Y2, Y10, Y3                  \
	VPADDQ       Y2, Y2, Y2                   \
	VPXOR        Y3, Y2, Y2                   \
	VMOVDQU      Y2, difference_residuals(DI) \
	VPTEST       Y12, Y1                      \
	SETNE        R14                          \
	ORB          R14, recording_changed(R11)(CX*1)

#define NEXT(loop) \
	ADDQ R12, SI \
	ADDQ R13, DI \
	INCQ CX      \
	CMPQ CX, DX  \
	JB   loop    \
	VZEROUPPER   \
	RET

// func differAVX2(job *recording, of *group, words *uint64, out *difference)
//
// It stores a group's words and steps in each row, whether or not the component has changed.
TEXT ·differAVX2(SB), NOSPLIT, $0-32
	MOVQ         job+0(FP), R11
	MOVQ         recording_to(R11), AX
	MOVQ         Targets_Cells(AX), BX
	MOVQ         Targets_Starts(AX), R10
	MOVQ         (Targets_Slots+8)(AX), DX
	MOVQ         recording_batch(R11), AX
	MOVQ         Batch_stride(AX), R12
	SHLQ         $3, R12
	MOVQ         Batch_layout(AX), AX
	IMUL3Q       $difference__size, (Layout_groups+8)(AX), R13
	MOVQ         Layout_fields(AX), R9
	MOVQ         of+8(FP), AX
	MOVQ         group_first(AX), R8
	LEAQ         8(BX)(R8*8), R8 // the group's steps in a row that starts at 0
	LEAQ         (R8)(R9*8), R9  // and its words
	VMOVDQU      group_half(AX), Y11
	VMOVDQU      group_mask(AX), Y12
	VPBROADCASTQ recording_tickBefore(R11), Y13
	VPXOR        Y10, Y10, Y10
	MOVQ         words+16(FP), SI
	MOVQ         out+24(FP), DI
	XORL         CX, CX
	CMPQ         group_count(AX), $2
	JB           oneLane
	JEQ          twoLanes

threeLanes:
	DIFFER
	VMOVDQU      X1, (R8)(AX*8)
	VEXTRACTI128 $1, Y1, X1
	VMOVQ        X1, 16(R8)(AX*8)
	VMOVDQU      X0, (R9)(AX*8)
	MOVQ         16(SI), R14
	MOVQ         R14, 16(R9)(AX*8)
	NEXT(threeLanes)

twoLanes:
	DIFFER
	VMOVDQU X1, (R8)(AX*8)
	VMOVDQU X0, (R9)(AX*8)
	NEXT(twoLanes)

oneLane:
	DIFFER
	VMOVQ X1, (R8)(AX*8)
	VMOVQ X0, (R9)(AX*8)
	NEXT(oneLane)
