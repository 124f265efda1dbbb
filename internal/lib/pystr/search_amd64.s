//go:build !purego

#include "textflag.h"

// SI, R8, R9 and R10 are the text, moved by the offset of each byte of sub that is tried. DX is where the last 32 places start.
TEXT ·candidate(SB), NOSPLIT, $0-40
	MOVQ         s_base+0(FP), SI
	MOVQ         s_len+8(FP), DX
	MOVQ         sub_base+16(FP), DI
	MOVQ         sub_len+24(FP), R10
	DECQ         R10
	SUBQ         R10, DX
	SUBQ         $32, DX
	LEAQ         2(R10), R8
	SHRQ         $2, R8
	MOVQ         R10, R9
	SUBQ         R8, R9
	VPBROADCASTB (DI), Y4
	VPBROADCASTB (DI)(R8*1), Y5
	VPBROADCASTB (DI)(R9*1), Y6
	VPBROADCASTB (DI)(R10*1), Y7
	ADDQ         SI, R8
	ADDQ         SI, R9
	ADDQ         SI, R10
	XORL         CX, CX

block:
	VPCMPEQB  (SI)(CX*1), Y4, Y0
	VPCMPEQB  (R8)(CX*1), Y5, Y1
	VPCMPEQB  (R9)(CX*1), Y6, Y2
	VPCMPEQB  (R10)(CX*1), Y7, Y3
	VPAND     Y0, Y1, Y0
	VPAND     Y2, Y3, Y2
	VPAND     Y0, Y2, Y0
	VPMOVMSKB Y0, AX
	TZCNTL    AX, AX
	JCC       found
	CMPQ      CX, DX
	JEQ       none

	// The last block overlaps places that have failed already.
	ADDQ    $32, CX
	CMPQ    CX, DX
	CMOVQGT DX, CX
	JMP     block

none:
	MOVQ $-1, AX
	XORL CX, CX

found:
	ADDQ CX, AX
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET
