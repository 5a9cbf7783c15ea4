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

// QUATERNION32 and QUATERNION64 load the one that is n after value CX.
#define QUATERNION32(n, x, y) \
	MOVL      (4*n)(SI)(CX*4), AX      \
	IMULQ     R8, AX                   \
	ADDQ      BX, AX                   \
	VMOVSS    (AX)(R10*1), x           \
	VINSERTPS $0x10, (AX)(R11*1), x, x \
	VINSERTPS $0x20, (AX)(R12*1), x, x \
	VINSERTPS $0x30, (AX)(R13*1), x, x \
	VCVTPS2PD x, y

#define QUATERNION64(n, x, y) \
	MOVL        (4*n)(SI)(CX*4), AX \
	IMULQ       R8, AX              \
	ADDQ        BX, AX              \
	VMOVSD      (AX)(R10*1), x      \
	VMOVHPD     (AX)(R11*1), x, x   \
	VMOVSD      (AX)(R12*1), X4     \
	VMOVHPD     (AX)(R13*1), X4, X4 \
	VINSERTF128 $1, X4, y, y

// SCALES is the scale in Quaternion.Rotation, with the same order of operations, for the four in Y0 to Y3. It leaves them
// in Y4, and marks as left to Go what that function treats apart.
#define SCALES \
	VUNPCKLPD  Y1, Y0, Y4        \
	VUNPCKHPD  Y1, Y0, Y5        \
	VUNPCKLPD  Y3, Y2, Y6        \
	VUNPCKHPD  Y3, Y2, Y7        \
	VPERM2F128 $0x31, Y6, Y4, Y14 \ // z
	VPERM2F128 $0x20, Y6, Y4, Y4 \ // x
	VPERM2F128 $0x20, Y7, Y5, Y6 \ // y
	VPERM2F128 $0x31, Y7, Y5, Y5 \ // w
	VMULPD     Y4, Y4, Y4        \
	VMULPD     Y6, Y6, Y6        \
	VMULPD     Y14, Y14, Y14     \
	VMULPD     Y5, Y5, Y7        \
	VADDPD     Y6, Y4, Y4        \
	VADDPD     Y14, Y4, Y4       \
	VADDPD     Y7, Y4, Y4        \
	VANDNPD    Y5, Y8, Y6        \
	VCMPPD     $0x19, Y11, Y6, Y7 \ // not at least
	VCMPPD     $0x16, Y12, Y4, Y14 \ // not at most
	VORPD      Y14, Y7, Y7       \
	VMOVMSKPD  Y7, AX            \
	SHLXQ      CX, AX, AX        \
	ORQ        AX, R15           \
	VSQRTPD    Y4, Y4            \
	VADDPD     Y6, Y4, Y4        \
	VDIVPD     Y4, Y13, Y4       \
	VANDPD     Y5, Y8, Y5        \
	VORPD      Y5, Y4, Y4

#define ROTATION(n, y) \
	VPERMPD $(0x55*n), Y4, Y5 \
	VMULPD  Y5, y, Y0         \
	ROUND                     \
	VMOVDQU Y0, (AX)          \
	ADDQ    R9, AX

// NEXTFOUR stores four rotations. The last four may repeat some of those before.
#define NEXTFOUR(loop) \
	MOVQ    CX, AX  \
	IMULQ   R9, AX  \
	ADDQ    DI, AX  \
	ROTATION(0, Y0) \
	ROTATION(1, Y1) \
	ROTATION(2, Y2) \
	ROTATION(3, Y3) \
	CMPQ    CX, DX  \
	JEQ     done    \
	ADDQ    $4, CX  \
	CMPQ    CX, DX  \
	CMOVQGT DX, CX  \
	JMP     loop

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
	XORL         CX, CX
	XORL         R15, R15
	MOVQ         group_source(AX), AX
	CMPQ         AX, $const_float32Source
	JEQ          float32s
	CMPQ         AX, $const_float64Source
	JEQ          float64s
	JA           quaternions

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

quaternions:
	// Four share each square root and division. Fewer are left to Go.
	MOVQ         $-1, R15
	BZHIQ        DX, R15, R15
	SUBQ         $4, DX
	JB           done
	XORL         R15, R15
	VBROADCASTSD limits<>+0(SB), Y13
	VBROADCASTSD limits<>+8(SB), Y11
	VBROADCASTSD limits<>+16(SB), Y12
	VPCMPEQQ     Y8, Y8, Y8
	VPSLLQ       $63, Y8, Y8 // the sign bit
	CMPQ         AX, $const_quaternion64Source
	JEQ          quaternion64s

quaternion32s:
	QUATERNION32(0, X0, Y0)
	QUATERNION32(1, X1, Y1)
	QUATERNION32(2, X2, Y2)
	QUATERNION32(3, X3, Y3)
	SCALES
	NEXTFOUR(quaternion32s)

quaternion64s:
	QUATERNION64(0, X0, Y0)
	QUATERNION64(1, X1, Y1)
	QUATERNION64(2, X2, Y2)
	QUATERNION64(3, X3, Y3)
	SCALES
	NEXTFOUR(quaternion64s)

done:
	VZEROUPPER
	MOVQ R15, left+32(FP)
	RET
