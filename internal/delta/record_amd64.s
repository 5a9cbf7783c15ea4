//go:build !purego

#include "go_asm.h"
#include "textflag.h"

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
	MOVQ    (8*lane)(SI), AX   \
	XORL    CX, CX             \
	TESTQ   AX, AX             \
	CMOVLNE DX, CX             \
	PUT(AX, CX)

#define count 0(SP)
#define groups 8(SP)
#define groupsEnd 16(SP)
#define cells 24(SP)
#define starts 32(SP)
#define slots 40(SP)
#define place 48(SP)
#define passed 56(SP)
#define bySlot 64(SP)
#define changed 72(SP)
#define arena 80(SP)

// func recordAVX2(job *recording, differences *difference)
//
// R8 counts the components. SI has a group's difference, R10 the group, R14 the place of the record, and R15 the tick.
TEXT ·recordAVX2(SB), NOSPLIT, $88-16
	MOVQ   job+0(FP), DI
	MOVQ   differences+8(FP), SI
	MOVQ   recording_batch(DI), AX
	MOVQ   Batch_layout(AX), AX
	MOVQ   Layout_groups(AX), BX
	MOVQ   BX, groups
	IMUL3Q $group__size, (Layout_groups+8)(AX), CX
	ADDQ   CX, BX
	MOVQ   BX, groupsEnd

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
	INCQ BX
	SHLQ $const_passedShift, BX
	MOVQ BX, passed

	MOVQ  recording_records(DI), AX
	MOVQ  Records_BySlot(AX), BX
	MOVQ  BX, bySlot
	MOVQ  Records_Changed(AX), BX
	MOVQ  BX, changed
	MOVQ  (Records_Arena+Arena_bytes)(AX), R9
	MOVQ  R9, arena
	ADDQ  (Records_Arena+Arena_used)(AX), R9
	ADDQ  $const_lengthBytes, R9              // where the next long record's bits will start
	MOVQ  R9, R11
	MOVQ  Records_Tick(AX), R15
	VPXOR Y10, Y10, Y10
	XORL  R8, R8

component:
	MOVQ groups, R10
	MOVQ starts, AX
	MOVL (AX)(R8*4), AX
	MOVQ cells, BX
	LEAQ (BX)(AX*8), BX
	CMPB recording_changed(DI)(R8*1), $0
	JEQ  unchanged

	MOVQ slots, AX
	MOVL (AX)(R8*4), AX
	MOVQ bySlot, R14
	LEAQ (R14)(AX*8), R14
	XORL DX, DX
	BTSQ AX, DX
	SHRL $6, AX
	MOVQ changed, CX
	ORQ  DX, (CX)(AX*8)

	MOVQ (R14), R12
	CMPQ R15, (BX)
	MOVQ R15, (BX)
	JEQ  reshape
	CMPQ R12, recording_fresh(DI)
	JNE  begun
	MOVQ recording_freshHead(DI), R12
	MOVL recording_freshLength(DI), R13

group:
	MOVQ (SI), AX
	MOVQ 8(SI), DX
	MOVQ 16(SI), CX
	MOVQ AX, BX
	ORQ  DX, BX
	ORQ  CX, BX
	CMPQ BX, $(1<<const_shortBits)
	JAE  wide
	SHLL $const_shortBits, DX
	SHLL $(2*const_shortBits), CX
	ORL  DX, AX
	ORL  CX, AX
	MOVQ group_codes(R10), DX
	MOVL (DX)(AX*4), AX
	CMPL R13, $36                  // the longest short code has 27 bits
	JA   makeRoom

roomy:
	MOVL AX, DX
	SHRL $const_codeLengthBits, AX
	ANDL $((1<<const_codeLengthBits)-1), DX
	PUT(AX, DX)

encoded:
	ADDQ $difference__size, SI
	ADDQ $group__size, R10
	CMPQ R10, groupsEnd
	JB   group
	CMPQ R11, R9
	JNE  spilled
	CMPL R13, $const_longestInPlace
	JA   spilled

short:
	SHLQ $const_payloadShift, R12
	ORQ  passed, R13
	ORQ  R13, R12
	MOVQ R12, (R14)

next:
	INCQ R8
	CMPQ R8, count
	JB   component

	SUBQ arena, R9
	SUBQ $const_lengthBytes, R9
	MOVQ recording_records(DI), AX
	MOVQ R9, (Records_Arena+Arena_used)(AX)
	VZEROUPPER
	RET

unchanged:
	// Its steps still predict its next change.
	MOVQ group_first(R10), AX
	LEAQ 8(BX)(AX*8), AX
	MOVQ group_count(R10), CX

restore:
	MOVQ (difference_formerSteps-8)(SI)(CX*8), DX
	MOVQ DX, -8(AX)(CX*8)
	DECQ CX
	JNZ  restore
	ADDQ $difference__size, SI
	ADDQ $group__size, R10
	CMPQ R10, groupsEnd
	JB   unchanged
	JMP  next

begun:
	MOVBLZX 1(R14), CX
	MOVQ    place, DX
	SUBL    CX, DX     // the components passed over
	JB      reshape

resume:
	MOVBLZX R12B, R13
	SHRQ    $const_payloadShift, R12
	CMPL    R13, $const_longFlag
	JEQ     reopen

head:
	CMPL DX, $const_mostPassedAtOnce
	JA   longHead
	MOVL $2, AX
	SHLXL DX, AX, AX
	INCL AX
	ADDL $2, DX
	PUT(AX, DX)
	JMP  group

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
	JMP   group

wide:
	VPCMPEQQ  (SI), Y10, Y3
	VMOVMSKPD Y3, AX
	XORL      $15, AX       // a bit for each lane that is not zero
	LZCNTQ    BX, DX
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
	CMPQ (SI)(DX*8), $0
	JEQ  nextLane
	FLUSH
	MOVL (SI)(DX*8), AX
	PUT(AX, $32)
	FLUSH
	MOVL 4(SI)(DX*8), AX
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
	MOVQ R9, R11
	CMPQ R13, $const_longestInPlace
	JBE  short
	MOVQ R13, -const_lengthBytes(R9)
	MOVQ R9, AX
	SUBQ arena, AX
	SHLQ $const_payloadShift, AX
	ORQ  passed, AX
	ORQ  $const_longFlag, AX
	MOVQ AX, (R14)
	ADDQ $7, R13
	SHRQ $3, R13
	LEAQ const_lengthBytes(R9)(R13*1), R9
	MOVQ R9, R11
	JMP  next
