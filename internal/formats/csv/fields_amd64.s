//go:build !purego

#include "textflag.h"

#define PAIR(offset) \
	MOVQ (SI), AX       \
	ADDQ BX, SI         \
	INCQ AX             \
	MOVQ AX, offset(DI)

// Two neighbouring ends, read as one word, are a span once the first has 1 added.
TEXT ·spansAMD64(SB), NOSPLIT, $0-32
	MOVQ ends+0(FP), SI
	MOVQ width+8(FP), BX
	MOVQ groups+16(FP), CX
	MOVQ out+24(FP), DI
	SHLQ $2, BX

loop:
	PAIR(0)
	PAIR(8)
	PAIR(16)
	PAIR(24)
	ADDQ $32, DI
	DECQ CX
	JNZ  loop
	RET

TEXT ·plainTextAMD64(SB), NOSPLIT, $0-64
	MOVQ  text+0(FP), R8
	MOVQ  spans+8(FP), SI
	MOVQ  n+16(FP), CX
	MOVQ  lengths+24(FP), R9
	MOVQ  quote+32(FP), R10
	MOVQ  empty+40(FP), DI
	XORL  AX, AX
	XORL  R11, R11

loop:
	MOVL    (SI)(AX*8), BX
	MOVL    4(SI)(AX*8), DX
	MOVBLZX (R8)(BX*1), R12
	MOVL    (R9)(R12*4), R13
	SUBL    BX, DX
	SETEQ   BX
	CMPL    R12, R10
	JEQ     done
	BTL     DX, R13
	JCS     done
	MOVB    BX, (DI)(AX*1)
	ORL     BX, R11
	INCQ    AX
	CMPQ    AX, CX
	JB      loop

done:
	MOVQ    AX, count+48(FP)
	MOVBLZX R11, R11
	MOVQ    R11, anyEmpty+56(FP)
	RET
