//go:build !purego

#include "textflag.h"

// MARK sets each byte of X1 to all ones if that of X0 is kept.
#define MARK \
	VPSRLW   $4, X0, X1  \
	VPAND    X12, X1, X1 \
	VPSHUFB  X1, X13, X1 \
	VPSHUFB  X0, X10, X2 \
	VPAND    X1, X2, X2  \
	VPCMPEQB X14, X2, X1

// KEEP writes the bytes of the word at an offset that AX marks.
#define KEEP(offset) \
	MOVQ    offset(SI)(R8*1), BX \
	PEXTQ   AX, BX, BX           \
	MOVQ    BX, (DI)(R9*1)       \
	POPCNTQ AX, AX               \
	SHRQ    $3, AX               \
	ADDQ    AX, R9

// R8 counts the bytes read and R9 those written. DX and CX are the last places that have sixteen more.
TEXT ·compactAVX2(SB), NOSPLIT, $0-64
	MOVQ         room_base+0(FP), DI
	MOVQ         room_len+8(FP), CX
	MOVQ         text_base+24(FP), SI
	MOVQ         text_len+32(FP), DX
	MOVQ         dropped+40(FP), AX
	VMOVDQU      (AX), X10
	MOVQ         $0x0f0f0f0f0f0f0f0f, AX
	VMOVQ        AX, X12
	VPBROADCASTQ X12, X12
	MOVQ         $0x8040201008040201, AX
	VMOVQ        AX, X13
	VPXOR        X14, X14, X14
	XORL         R8, R8
	XORL         R9, R9
	SUBQ         $16, CX
	SUBQ         $16, DX

wide:
	CMPQ    R8, DX
	JGT     narrowing
	CMPQ    R9, CX
	JGT     narrowing
	VMOVDQU (SI)(R8*1), X0
	MARK
	VMOVQ   X1, AX
	KEEP(0)
	VPEXTRQ $1, X1, AX
	KEEP(8)
	ADDQ    $16, R8
	JMP     wide

narrowing:
	ADDQ $8, CX
	ADDQ $8, DX

narrow:
	CMPQ  R9, CX
	JGT   done
	CMPQ  R8, DX
	JGT   tail
	VMOVQ (SI)(R8*1), X0
	MARK
	VMOVQ X1, AX
	KEEP(0)
	ADDQ  $8, R8
	JMP   narrow

tail:
	// The last eight bytes overlap some that have been read, whose marks are cleared.
	TESTQ DX, DX
	JLT   done
	SUBQ  DX, R8
	SHLQ  $3, R8
	VMOVQ (SI)(DX*1), X0
	MARK
	VMOVQ X1, AX
	BZHIQ R8, AX, BX
	XORQ  BX, AX
	MOVQ  DX, R8
	KEEP(0)
	ADDQ  $8, R8

done:
	MOVQ R8, read+48(FP)
	MOVQ R9, written+56(FP)
	RET
