//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Adding this to a float of less than 2^51 rounds it to the even integer, and leaves that in the low bits.
DATA rounder<>(SB)/8, $0x4338000000000000
GLOBL rounder<>(SB), RODATA|NOPTR, $8

DATA limits<>+0(SB)/8, $1.0
DATA limits<>+8(SB)/8, $1e-100 // the least w
DATA limits<>+16(SB)/8, $1e199 // the greatest squared length
GLOBL limits<>(SB), RODATA|NOPTR, $24

// VALUE leaves the address of value CX in AX.
#define VALUE \
	MOVL  (SI)(CX*4), AX \
	IMULQ R8, AX         \
	ADDQ  BX, AX

#define ROUND \
	VMULPD Y10, Y0, Y0 \
	VADDPD Y9, Y0, Y0  \
	VPSUBQ Y9, Y0, Y0

#define WRAP \
	VPSUBQ Y13, Y0, Y0 \
	VPAND  Y14, Y0, Y0 \
	VPADDQ Y13, Y0, Y0

// CHECK marks the value as left to Go if a word is out of range.
#define CHECK(fine) \
	VPCMPGTQ Y0, Y11, Y1 \
	VPCMPGTQ Y12, Y0, Y2 \
	VPOR     Y1, Y2, Y1  \
	VPTEST   Y1, Y1      \
	JZ       fine        \
	BTSQ     CX, R15

#define NEXT(loop) \
	VMOVDQU Y0, (DI) \
	ADDQ    R9, DI   \
	INCQ    CX       \
	CMPQ    CX, DX   \
	JLT     loop     \
	JMP     done

#define LOAD32 \
	VMOVSS    (AX)(R10*1), X0            \
	VINSERTPS $0x10, (AX)(R11*1), X0, X0 \
	VINSERTPS $0x20, (AX)(R12*1), X0, X0

#define LOAD64 \
	VMOVSD      (AX)(R10*1), X0     \
	VMOVHPD     (AX)(R11*1), X0, X0 \
	VMOVSD      (AX)(R12*1), X1     \
	VINSERTF128 $1, X1, Y0, Y0

// RODRIGUES is Quaternion.Rotation for x, y and z in Y0 and w in X3, with the same order of operations.
// It jumps to rare for what that treats apart.
#define RODRIGUES(rare) \
	VMULPD       Y0, Y0, Y1          \
	VPERMILPD    $1, X1, X2          \
	VADDSD       X2, X1, X2          \
	VEXTRACTF128 $1, Y1, X1          \
	VADDSD       X1, X2, X2          \
	VMULSD       X3, X3, X1          \
	VADDSD       X1, X2, X2          \
	VANDNPD      X3, X8, X4          \
	VUCOMISD     limits<>+8(SB), X4  \
	JB           rare                \
	VUCOMISD     X2, X6              \
	JB           rare                \
	VSQRTSD      X2, X2, X2          \
	VADDSD       X4, X2, X2          \
	VDIVSD       X2, X7, X2          \
	VANDPD       X3, X8, X3          \
	VORPD        X3, X2, X2          \
	VBROADCASTSD X2, Y2              \
	VMULPD       Y2, Y0, Y0

// func quantizeAVX2(of *group, values *Values, words *uint64, stride int) (left uint64)
TEXT ·quantizeAVX2(SB), NOSPLIT, $0-40
	MOVQ         values+8(FP), AX
	MOVQ         Values_Column(AX), BX
	MOVQ         Values_Size(AX), R8
	MOVQ         Values_Indexes(AX), SI
	MOVQ         (Values_Indexes+8)(AX), DX
	MOVQ         words+16(FP), DI
	MOVQ         stride+24(FP), R9
	SHLQ         $3, R9
	MOVQ         of+0(FP), AX
	MOVQ         group_offsets(AX), R10
	MOVQ         (group_offsets+8)(AX), R11
	MOVQ         (group_offsets+16)(AX), R12
	MOVQ         (group_offsets+24)(AX), R13
	VMOVDQU      group_mask(AX), Y14
	VMOVDQU      group_base(AX), Y13
	VMOVDQU      group_highest(AX), Y12
	VMOVDQU      group_lowest(AX), Y11
	VMOVDQU      group_stepsPerUnit(AX), Y10
	VBROADCASTSD rounder<>(SB), Y9
	VPCMPEQQ     X8, X8, X8
	VPSLLQ       $63, X8, X8                 // the sign bit
	VMOVSD       limits<>+0(SB), X7
	VMOVSD       limits<>+16(SB), X6
	XORL         CX, CX
	XORL         R15, R15
	MOVQ         group_source(AX), AX
	CMPQ         AX, $const_float32Source
	JEQ          float32s
	CMPQ         AX, $const_float64Source
	JEQ          float64s
	CMPQ         AX, $const_quaternion32Source
	JEQ          quaternion32s
	CMPQ         AX, $const_quaternion64Source
	JEQ          quaternion64s

exacts:
	// Each lane loads 8 bytes, which wrapping cuts to the field's own, with its sign.
	VALUE
	LOAD64
	WRAP
	CHECK(exact)

exact:
	NEXT(exacts)

float32s:
	VALUE
	LOAD32
	VCVTPS2PD X0, Y0
	ROUND
	CHECK(rounded32)

rounded32:
	WRAP
	NEXT(float32s)

float64s:
	VALUE
	LOAD64
	ROUND
	CHECK(rounded64)

rounded64:
	WRAP
	NEXT(float64s)

quaternion32s:
	VALUE
	LOAD32
	VCVTPS2PD X0, Y0
	VCVTSS2SD (AX)(R13*1), X8, X3
	RODRIGUES(rare32)
	ROUND
	NEXT(quaternion32s)

rare32:
	BTSQ CX, R15
	NEXT(quaternion32s)

quaternion64s:
	VALUE
	LOAD64
	VMOVSD (AX)(R13*1), X3
	RODRIGUES(rare64)
	ROUND
	NEXT(quaternion64s)

rare64:
	BTSQ CX, R15
	NEXT(quaternion64s)

done:
	VZEROUPPER
	MOVQ R15, left+32(FP)
	RET
