//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA shortShifts<>+0(SB)/8, $0
DATA shortShifts<>+8(SB)/8, $const_shortBits
DATA shortShifts<>+16(SB)/8, $(2*const_shortBits)
DATA shortShifts<>+24(SB)/8, $0
GLOBL shortShifts<>(SB), RODATA|NOPTR, $32

// The record in hand is whole bytes in the arena up to R11, and then R13 bits in R12.

// FLUSH leaves under 8 bits in hand.
#define FLUSH \
	MOVQ  R12, (R11)    \
	MOVL  R13, CX       \
	ANDL  $7, R13       \
	ANDL  $56, CX       \
	SHRXQ CX, R12, R12  \
	SHRL  $3, CX        \
	ADDQ  CX, R11

// PUT takes bits that fit beside those in hand, and spoils their register.
#define PUT(bits, length) \
	SHLXQ R13, bits, bits \
	ORQ   bits, R12       \
	ADDL  length, R13

// PUTLANE puts a lane's residual in DX bits, which are at most 56, unless it is zero.
#define PUTLANE(lane) \
	FLUSH                      \
	MOVQ    (8*lane)(SP), AX   \
	XORL    CX, CX             \
	TESTQ   AX, AX             \
	CMOVLNE DX, CX             \
	PUT(AX, CX)

#define count 32(SP)
#define groups 56(SP)
#define groupsEnd 64(SP)
#define rowBytes 72(SP)
#define cells 80(SP)
#define starts 88(SP)
#define slots 96(SP)
#define place 104(SP)
#define tick 112(SP)
#define bySlot 120(SP)
#define changed 128(SP)
#define arena 136(SP)
#define stride 144(SP)
#define lastBlock 152(SP)

// func recordAVX2(job *recording)
//
// R8 counts the components. SI has the new words, BX the row's, R15 its steps, and R10 the group.
TEXT ·recordAVX2(SB), NOSPLIT, $160-8
	MOVQ    job+0(FP), DI
	VMOVDQU recording_lastLanes(DI), Y14
	MOVQ    recording_lastBlock(DI), AX
	MOVQ    AX, lastBlock
	MOVQ    recording_batch(DI), AX
	MOVQ    Batch_words(AX), SI
	MOVQ    Batch_stride(AX), AX
	SHLQ    $3, AX
	MOVQ    AX, stride

	MOVQ   recording_layout(DI), AX
	MOVQ   Layout_groups(AX), BX
	MOVQ   BX, groups
	IMUL3Q $group__size, (Layout_groups+8)(AX), CX
	ADDQ   CX, BX
	MOVQ   BX, groupsEnd
	MOVQ   Layout_fields(AX), AX
	SHLQ   $3, AX
	MOVQ   AX, rowBytes

	MOVQ recording_to(DI), AX
	MOVQ Targets_Cells(AX), BX
	MOVQ BX, cells
	MOVQ Targets_Starts(AX), BX
	MOVQ BX, starts
	MOVQ Targets_Slots(AX), BX
	MOVQ BX, slots
	MOVQ (Targets_Slots+8)(AX), BX
	MOVQ BX, count
	MOVQ Targets_Place(AX), BX
	MOVQ BX, place

	MOVQ recording_records(DI), AX
	MOVQ Records_BySlot(AX), BX
	MOVQ BX, bySlot
	MOVQ Records_Changed(AX), BX
	MOVQ BX, changed
	MOVQ (Records_Arena+Arena_bytes)(AX), R9
	MOVQ R9, arena
	ADDQ (Records_Arena+Arena_used)(AX), R9
	ADDQ $const_lengthBytes, R9              // where the next long record's bits will start
	MOVQ Records_Tick(AX), BX
	MOVQ BX, tick

	DECQ         BX
	VMOVQ        BX, X13
	VPBROADCASTQ X13, Y13                    // the tick before
	VPCMPEQQ     Y12, Y12, Y12
	VPSLLQ       $const_shortBits, Y12, Y12  // the bits that a short residual lacks
	VMOVDQU      shortShifts<>(SB), Y11
	VPXOR        Y10, Y10, Y10
	XORL         R8, R8

component:
	MOVQ       starts, AX
	MOVL       (4*const_StartsAhead)(AX)(R8*4), CX
	MOVL       (AX)(R8*4), AX
	MOVQ       cells, BX
	PREFETCHT0 (BX)(CX*8)
	PREFETCHT0 64(BX)(CX*8)
	LEAQ 8(BX)(AX*8), R15
	MOVQ rowBytes, BX
	ADDQ R15, BX

	MOVQ    lastBlock, AX
	VMOVDQU (SI)(AX*8), Y0
	VPXOR   (BX)(AX*8), Y0, Y0
	VPAND   Y14, Y0, Y0
	SUBQ    $4, AX
	JB      compared

compare:
	VMOVDQU (SI)(AX*8), Y1
	VPXOR   (BX)(AX*8), Y1, Y1
	VPOR    Y1, Y0, Y0
	SUBQ    $4, AX
	JAE     compare

compared:
	VPTEST Y0, Y0
	JZ     next

	// Y9 keeps the row's steps only if it changed in the tick before.
	VPBROADCASTQ -8(R15), Y9
	VPCMPEQQ     Y13, Y9, Y9

	MOVQ  slots, AX
	MOVL  (AX)(R8*4), AX
	MOVQ  bySlot, R14
	LEAQ  (R14)(AX*8), R14
	MOVQ  changed, CX
	MOVL  $1, DX
	SHLXQ AX, DX, DX
	SHRL  $6, AX
	ORQ   DX, (CX)(AX*8)

	MOVQ    (R14), R12
	MOVBLZX 1(R14), CX
	MOVQ    place, DX
	MOVQ    tick, AX
	CMPQ    AX, -8(R15)
	MOVQ    AX, -8(R15)
	JEQ     reshape
	SUBL    CX, DX     // the components passed over
	JB      reshape

resume:
	MOVQ    R9, R11
	MOVBLZX R12B, R13
	SHRQ    $const_payloadShift, R12
	CMPL    R13, $const_longFlag
	JEQ     reopen

head:
	CMPL  DX, $12
	JA    longHead
	MOVL  $2, AX
	SHLXL DX, AX, AX
	INCL  AX
	ADDL  $2, DX
	PUT(AX, DX)

headed:
	MOVQ groups, R10

group:
	MOVQ    group_first(R10), DX
	VMOVDQU (SI)(DX*8), Y0
	VPSUBQ  (BX)(DX*8), Y0, Y1   // the new steps
	VPAND   (R15)(DX*8), Y9, Y2
	VPSUBQ  Y2, Y1, Y2
	VPADDQ  group_half(R10), Y2, Y2
	VPAND   group_mask(R10), Y2, Y2
	VPSUBQ  group_half(R10), Y2, Y2
	VPCMPGTQ Y2, Y10, Y3
	VPADDQ  Y2, Y2, Y2
	VPXOR   Y3, Y2, Y2           // the residuals, in zigzag form

	// Steps are stored now, and words after the last group, so that no load waits for a store that it overlaps.
	CMPQ         group_count(R10), $2
	JB           oneLane
	VMOVDQU      X1, (R15)(DX*8)
	JEQ          stored
	VEXTRACTI128 $1, Y1, X1
	VMOVQ        X1, 16(R15)(DX*8)

stored:
	VPTEST       Y12, Y2
	JNZ          wide
	VPSLLVQ      Y11, Y2, Y2
	VEXTRACTI128 $1, Y2, X3
	VPOR         X3, X2, X2
	VPSHUFD      $0xee, X2, X3
	VPOR         X3, X2, X2
	VMOVD        X2, AX
	MOVQ         group_codes(R10), DX
	MOVL         (DX)(AX*4), AX
	CMPL         R13, $36             // the longest short code has 27 bits
	JA           makeRoom

roomy:
	MOVL AX, DX
	SHRL $const_codeLengthBits, AX
	ANDL $((1<<const_codeLengthBits)-1), DX
	PUT(AX, DX)

encoded:
	ADDQ $group__size, R10
	CMPQ R10, groupsEnd
	JB   group

	// The last block goes a word at a time, since another row follows it.
	MOVQ lastBlock, AX
	XORL DX, DX
	JMP  moreWords

words:
	VMOVDQU (SI)(DX*8), Y0
	VMOVDQU Y0, (BX)(DX*8)
	ADDQ    $4, DX

moreWords:
	CMPQ DX, AX
	JB   words
	SHLQ $3, DX

lastWords:
	MOVQ (SI)(DX*1), CX
	MOVQ CX, (BX)(DX*1)
	ADDQ $8, DX
	CMPQ DX, rowBytes
	JB   lastWords

	MOVQ place, DX
	INCL DX
	SHLL $const_passedShift, DX
	CMPQ R11, R9
	JNE  spilled
	CMPL R13, $const_longestInPlace
	JA   spilled

short:
	SHLQ $const_payloadShift, R12
	ORL  R13, DX
	ORQ  R12, DX
	MOVQ DX, (R14)

next:
	ADDQ stride, SI
	INCQ R8
	CMPQ R8, count
	JB   component

	SUBQ arena, R9
	SUBQ $const_lengthBytes, R9
	MOVQ recording_records(DI), AX
	MOVQ R9, (Records_Arena+Arena_used)(AX)
	VZEROUPPER
	RET

oneLane:
	VMOVQ X1, (R15)(DX*8)
	JMP   stored

makeRoom:
	FLUSH
	JMP roomy

reshape:
	MOVQ $const_Reshaped, (R14)
	CMPQ R12, $const_Reshaped
	JEQ  discard
	MOVQ recording_records(DI), AX
	MOVB $1, Records_Reshaped(AX)

discard:
	LEAQ recording_discarded(DI), R14
	XORL R12, R12
	XORL DX, DX
	JMP  resume

reopen:
	// A long record is copied to the end of the arena, where it can grow.
	ADDQ arena, R12
	MOVQ -const_lengthBytes(R12), R13
	MOVQ R13, CX
	SHRQ $3, CX
	XORL AX, AX

recopy:
	VMOVDQU (R12)(AX*1), Y0
	VMOVDQU Y0, (R11)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JB      recopy
	ADDQ    CX, R11
	MOVBLZX (R12)(CX*1), R12
	ANDL    $7, R13
	BZHIL   R13, R12, R12
	JMP     head

longHead:
	MOVL $1, AX
	PUT(AX, $1)

zeros:
	FLUSH
	CMPL  DX, $32
	JB    lastZeros
	ADDL  $32, R13
	SUBL  $32, DX
	JMP   zeros

lastZeros:
	MOVL  $1, AX
	SHLXQ DX, AX, AX
	INCL  DX
	PUT(AX, DX)
	JMP   headed

wide:
	VMOVDQU   Y2, 0(SP)
	VPCMPEQQ  Y10, Y2, Y3
	VMOVMSKPD Y3, AX
	XORL      $15, AX       // a bit for each lane that is not zero
	MOVQ      0(SP), DX
	ORQ       8(SP), DX
	ORQ       16(SP), DX
	LZCNTQ    DX, DX
	LEAQ      ·widthIndexes+64(SB), CX
	SUBQ      DX, CX
	MOVBLZX   (CX), DX
	SHLL      $const_widthIndexBits, AX
	ORL       DX, AX
	SHLL      $(1+const_escapeZeros), AX
	INCL      AX
	FLUSH
	MOVQ      group_count(R10), CX
	ADDL      $const_escapeBits, CX
	PUT(AX, CX)
	LEAQ      ·widths(SB), CX
	MOVBLZX   (CX)(DX*1), DX
	CMPL      DX, $64
	JEQ       widest
	PUTLANE(0)
	PUTLANE(1)
	PUTLANE(2)
	JMP       encoded

widest:
	XORL DX, DX

widestLane:
	CMPQ (SP)(DX*8), $0
	JEQ  nextLane
	FLUSH
	MOVL (SP)(DX*8), AX
	PUT(AX, $32)
	FLUSH
	MOVL 4(SP)(DX*8), AX
	PUT(AX, $32)

nextLane:
	INCL DX
	CMPL DX, $const_groupLanes
	JB   widestLane
	JMP  encoded

spilled:
	MOVQ R12, (R11)
	SUBQ R9, R11
	LEAQ (R13)(R11*8), R13
	MOVQ (R9), R12
	CMPQ R13, $const_longestInPlace
	JBE  short
	MOVQ R13, -const_lengthBytes(R9)
	MOVQ R9, AX
	SUBQ arena, AX
	SHLQ $const_payloadShift, AX
	LEAQ const_longFlag(AX)(DX*1), AX
	MOVQ AX, (R14)
	ADDQ $7, R13
	SHRQ $3, R13
	LEAQ const_lengthBytes(R9)(R13*1), R9
	JMP  next
