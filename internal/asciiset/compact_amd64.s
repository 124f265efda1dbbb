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

// R8 counts the bytes read and R9 those written. Masks keep the last load and every store inside their slices.
TEXT ·compactAVX512(SB), NOSPLIT, $0-64
	MOVQ            room_base+0(FP), DI
	MOVQ            room_len+8(FP), CX
	MOVQ            text_base+24(FP), SI
	MOVQ            text_len+32(FP), DX
	MOVQ            dropped+40(FP), AX
	VBROADCASTI32X4 (AX), Z10
	MOVL            $0x0f, AX
	VPBROADCASTB    AX, Z12
	MOVQ            $0x8040201008040201, AX
	VMOVQ           AX, X13
	VSHUFI64X2      $0, Z13, Z13, Z13
	MOVQ            $-1, R12
	MOVL            $64, R13
	XORL            R8, R8
	XORL            R9, R9

block:
	MOVQ          DX, R10
	SUBQ          R8, R10
	JZ            done
	CMPQ          R10, R13
	CMOVQGT       R13, R10
	BZHIQ         R10, R12, AX
	KMOVQ         AX, K1
	VMOVDQU8.Z    (SI)(R8*1), K1, Z0
	VPSRLW        $4, Z0, Z1
	VPANDQ        Z12, Z1, Z1
	VPSHUFB       Z1, Z13, Z1
	VPSHUFB       Z0, Z10, Z2
	VPTESTNMB     Z1, Z2, K1, K2
	KMOVQ         K2, AX
	POPCNTQ       AX, AX
	LEAQ          (R9)(AX*1), BX
	CMPQ          BX, CX
	JGT           done
	VPCOMPRESSB.Z Z0, K2, Z1
	BZHIQ         AX, R12, AX
	KMOVQ         AX, K3
	VMOVDQU8      Z1, K3, (DI)(R9*1)
	MOVQ          BX, R9
	ADDQ          R10, R8
	JMP           block

done:
	MOVQ R8, read+48(FP)
	MOVQ R9, written+56(FP)
	VZEROUPPER
	RET
