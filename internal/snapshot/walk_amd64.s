//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// From byte 0 this masks three lanes, and from byte 8 two.
DATA axisMask<>+0(SB)/8, $-1
DATA axisMask<>+8(SB)/8, $-1
DATA axisMask<>+16(SB)/8, $-1
GLOBL axisMask<>(SB), RODATA|NOPTR, $40

// These pick the low halves of the lanes, and then the low halves of those.
DATA lows<>+0(SB)/8, $0x06040200
DATA lows<>+8(SB)/8, $0x0d0c090805040100
GLOBL lows<>(SB), RODATA|NOPTR, $16

// func walkAVX2(w *walk, rows uint64, offsets *[3]uintptr, step schema.Step, farthest float64, narrow, hasHeight bool) (count uint32, left uint64)
TEXT ·walkAVX2(SB), NOSPLIT, $0-64
	MOVQ         w+0(FP), DI
	MOVQ         rows+8(FP), SI
	MOVQ         offsets+16(FP), AX
	MOVQ         walk_first(DI), R8
	MOVQ         R8, R9
	MOVQ         R8, R10
	ADDQ         (AX), R8
	ADDQ         8(AX), R9
	ADDQ         16(AX), R10
	MOVQ         walk_moved(DI), R11
	MOVQ         walk_to(DI), R12
	MOVQ         walk_travels(DI), R13
	MOVQ         $0, left+56(FP)
	LEAQ         axisMask<>+8(SB), AX
	MOVBQZX      hasHeight+41(FP), BX
	NEGQ         BX
	VMOVDQU      (AX)(BX*8), Y8
	VBROADCASTSD step+24(FP), Y9
	MOVQ         $0x4338000000000000, AX // the rounder of schema.Step.Count
	VMOVQ        AX, X10
	VPBROADCASTQ X10, Y10
	VBROADCASTSD farthest+32(FP), Y11
	VPSRLQ       $1, Y8, Y12              // takes the signs off
	VPMOVZXBD    lows<>(SB), Y13
	VMOVQ        lows<>+8(SB), X14
	TESTQ        SI, SI
	JZ           end

next:
	TZCNTQ SI, BX
	MOVQ   walk_slots(DI), AX
	MOVL   (AX)(BX*4), AX
	IMULQ  walk_size(DI), BX
	CMPB   narrow+40(FP), $0
	JNE    widen
	VMOVSD (R8)(BX*1), X0
	VMOVHPD (R9)(BX*1), X0, X0
	VBROADCASTSD (R10)(BX*1), Y1
	VBLENDPD $3, Y0, Y1, Y0

read:
	IMUL3Q $Place__size, AX, BX
	ADDQ   walk_places(DI), BX
	CMPB   Place_Valid(BX), $0
	JEQ    leave
	CMPW   (R13)(AX*2), $0
	JNE    leave

	// Y0 is the new place and Y1 the old. Y2 gets the new words, and X3 the steps between, which are huge if out of range.
	VANDPD      Y8, Y0, Y0
	VANDPD      (BX), Y8, Y1
	VMULPD      Y9, Y0, Y2
	VMULPD      Y9, Y1, Y3
	VADDPD      Y10, Y2, Y2
	VADDPD      Y10, Y3, Y3
	VSUBPD      Y3, Y2, Y3
	VANDPD      Y12, Y0, Y4
	VCMPPD      $0x15, Y11, Y4, Y4
	VORPD       Y4, Y3, Y3
	VCVTTPD2DQY Y3, X3
	VPABSD      X3, X3
	VPSHUFD     $0x4e, X3, X5
	VPMAXUD     X3, X5, X3
	VPSHUFD     $0xb1, X3, X4
	VPMAXUD     X3, X4, X3
	VMOVD       X3, DX
	LEAL        -1(DX), CX
	CMPL        CX, $(const_LongTravel-1)
	JAE         stillOrLong

	VMOVD   X5, CX
	NEGL    CX                   // carries if it rose
	ADCL    DX, DX
	MOVW    DX, (R13)(AX*2)
	VPERMD  Y2, Y13, Y2
	VPSHUFB X14, X2, X2
	MOVQ    walk_lows(DI), DX
	VMOVQ   X2, (DX)(AX*8)
	MOVQ    walk_placed(DI), DX
	MOVL    AX, CX
	SHRL    $6, CX
	MOVQ    (DX)(CX*8), R14
	BTSQ    AX, R14
	MOVQ    R14, (DX)(CX*8)

moved:
	VEXTRACTF128 $1, Y0, X1
	VMOVUPD      X0, (BX)
	VMOVSD       X1, 16(BX)
	VMOVUPD      X0, (R12)
	VMOVSD       X1, 16(R12)
	MOVL         AX, (R11)
	ADDQ         $24, R12
	ADDQ         $4, R11

skip:
	LEAQ -1(SI), AX
	ANDQ AX, SI
	JNZ  next

end:
	VZEROUPPER
	SUBQ walk_moved(DI), R11
	SHRQ $2, R11
	MOVL R11, count+48(FP)
	RET

widen:
	VMOVSS    (R8)(BX*1), X0
	VINSERTPS $0x10, (R9)(BX*1), X0, X0
	VINSERTPS $0x20, (R10)(BX*1), X0, X0
	VCVTPS2PD X0, Y0
	JMP       read

stillOrLong:
	TESTL  DX, DX
	JNZ    leave
	VCMPPD $0x04, Y0, Y1, Y1
	VPTEST Y1, Y1
	JNZ    moved
	JMP    skip

leave:
	MOVQ SI, AX
	NEGQ AX
	ANDQ SI, AX
	ORQ  AX, left+56(FP)
	JMP  skip
