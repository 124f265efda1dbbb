//go:build !purego

#include "textflag.h"

// CLASSIFY marks the bytes of Y0 that are not within in AX, and those not counted in BX.
#define CLASSIFY \
	VPSRLW    $4, Y0, Y1   \
	VPAND     Y12, Y1, Y1  \
	VPSHUFB   Y1, Y13, Y1  \
	VPSHUFB   Y0, Y10, Y2  \
	VPSHUFB   Y0, Y11, Y3  \
	VPAND     Y1, Y2, Y2   \
	VPAND     Y1, Y3, Y3   \
	VPCMPEQB  Y14, Y2, Y2  \
	VPCMPEQB  Y14, Y3, Y3  \
	VPMOVMSKB Y2, AX       \
	VPMOVMSKB Y3, BX

// func runAVX2(data []byte, within, counted *Set) (n, count int)
TEXT ·runAVX2(SB), NOSPLIT, $0-56
	MOVQ           data_base+0(FP), SI
	MOVQ           data_len+8(FP), DX
	MOVQ           within+24(FP), AX
	VBROADCASTI128 (AX), Y10
	MOVQ           counted+32(FP), AX
	VBROADCASTI128 (AX), Y11
	MOVQ           $0x0f0f0f0f0f0f0f0f, AX
	VMOVQ          AX, X12
	VPBROADCASTQ   X12, Y12
	MOVQ           $0x8040201008040201, AX
	VMOVQ          AX, X13
	VPBROADCASTQ   X13, Y13
	VPXOR          Y14, Y14, Y14
	XORL           DI, DI      // bytes passed
	XORL           R8, R8      // those of them that are not counted
	SUBQ           $32, DX     // where the last whole block starts

block:
	VMOVDQU (SI)(DI*1), Y0
	CLASSIFY
	TESTL   AX, AX
	JNZ     stop
	POPCNTL BX, BX
	ADDQ    BX, R8
	ADDQ    $32, DI
	CMPQ    DI, DX
	JLE     block

	// The tail overlaps bytes already passed, and the end of the data stops it.
	VMOVDQU (SI)(DX*1), Y0
	CLASSIFY
	MOVQ    DI, CX
	SUBQ    DX, CX
	BTSQ    $32, AX
	SHRXQ   CX, AX, AX
	SHRXQ   CX, BX, BX

stop:
	TZCNTQ  AX, AX
	BZHIQ   AX, BX, BX
	POPCNTL BX, BX
	ADDQ    BX, R8
	ADDQ    AX, DI
	MOVQ    DI, n+40(FP)
	SUBQ    R8, DI
	MOVQ    DI, count+48(FP)
	VZEROUPPER
	RET

// plain has each base and line end at the low half of its own code.
DATA plain<>+0(SB)/8, $0x47ffff5443ff41ff
DATA plain<>+8(SB)/8, $0xff4e0dffff0affff
GLOBL plain<>(SB), RODATA|NOPTR, $16

#define SPREAD(c, X, Y) \
	MOVL         $c, AX \
	VMOVD        AX, X  \
	VPBROADCASTB X, Y

// TALLY adds the marked bytes among the first AX of Y1 to total.
#define TALLY(total) \
	VPMOVMSKB Y1, BX     \
	BZHIL     AX, BX, BX \
	POPCNTL   BX, BX     \
	ADDQ      BX, total

// func countBasesAVX2(data []byte, b *Bases) int
TEXT ·countBasesAVX2(SB), NOSPLIT, $0-40
	MOVQ           data_base+0(FP), SI
	MOVQ           data_len+8(FP), DX
	MOVQ           b+24(FP), CX
	VBROADCASTI128 plain<>(SB), Y9
	SPREAD(0x41, X10, Y10)
	SPREAD(0x43, X11, Y11)
	SPREAD(0x47, X12, Y12)
	SPREAD(0x54, X13, Y13)
	MOVQ           0(CX), R8
	MOVQ           8(CX), R9
	MOVQ           16(CX), R10
	MOVQ           24(CX), R11
	MOVQ           32(CX), R12
	XORL           DI, DI

block:
	VMOVDQU   (SI)(DI*1), Y0
	VPSHUFB   Y0, Y9, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPMOVMSKB Y1, AX
	NOTL      AX
	TZCNTL    AX, AX
	VPCMPEQB  Y0, Y10, Y1
	TALLY(R8)
	VPCMPEQB  Y0, Y11, Y1
	TALLY(R9)
	VPCMPEQB  Y0, Y12, Y1
	TALLY(R10)
	VPCMPEQB  Y0, Y13, Y1
	TALLY(R11)
	VPADDB    Y0, Y0, Y1 // a letter has bit 6, and a line end does not
	TALLY(R12)
	CMPL      AX, $32
	JNE       stop
	ADDQ      $32, DI
	CMPQ      DI, DX
	JLT       block
	XORL      AX, AX

stop:
	ADDQ AX, DI
	MOVQ DI, ret+32(FP)
	MOVQ R8, 0(CX)
	MOVQ R9, 8(CX)
	MOVQ R10, 16(CX)
	MOVQ R11, 24(CX)
	MOVQ R12, 32(CX)
	VZEROUPPER
	RET
