//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define CONSTANT(name, bytes) \
	DATA  name<>+0(SB)/8, bytes  \
	DATA  name<>+8(SB)/8, bytes  \
	DATA  name<>+16(SB)/8, bytes \
	DATA  name<>+24(SB)/8, bytes \
	GLOBL name<>(SB), RODATA|NOPTR, $32

CONSTANT(two, $0x0202020202020202)
CONSTANT(bang, $0x2121212121212121)
CONSTANT(backslash, $0x5c5c5c5c5c5c5c5c)

// Adding toTop takes the digits, and nothing else, above topDigits as signed bytes.
CONSTANT(toTop, $0x4646464646464646)
CONSTANT(topDigits, $0x7575757575757575)

// SI is the text, and R8 the last position from which 33 bytes can be read. AX is the position
// and BX the step there. DX is the next step, R11 the start of its value and CX the end.
TEXT ·follow(SB), NOSPLIT, $0-88
	MOVQ    text_base+0(FP), SI
	MOVQ    text_len+8(FP), R8
	MOVQ    at+16(FP), AX
	MOVQ    from+24(FP), BX
	MOVQ    room_base+32(FP), DI
	MOVQ    room_len+40(FP), R9
	MOVQ    n+56(FP), R10
	SUBQ    $33, R8
	VMOVDQU two<>(SB), Y2
	VMOVDQU bang<>(SB), Y3
	VMOVDQU backslash<>(SB), Y4

next:
	CMPQ    AX, R8
	JGT     done
	VMOVDQU (SI)(AX*1), Y0
	MOVQ    step_next(BX), DX

try:
	TESTQ     DX, DX
	JZ        done
	VPCMPEQB  step_head(DX), Y0, Y1
	VPMOVMSKB Y1, CX
	ANDNQ     step_mask(DX), CX, CX
	JZ        matched
	MOVQ      step_other(DX), DX
	JMP       try

matched:
	MOVQ step_literal+8(DX), R11
	ADDQ AX, R11
	CMPQ step_layout(DX), $0
	JNE  closed
	CMPQ R11, R8
	JGT  done
	CMPQ R10, R9
	JGE  done
	CMPB (SI)(R11*1), $0x22
	JNE  bare
	LEAQ 1(R11), CX

string:
	// As signed bytes, and with bit 1 flipped, the quote, the controls and all that is not ASCII are below "!".
	VMOVDQU   (SI)(CX*1), Y0
	VPXOR     Y2, Y0, Y1
	VPCMPGTB  Y1, Y3, Y1
	VPCMPEQB  Y4, Y0, Y0
	VPOR      Y0, Y1, Y0
	VPMOVMSKB Y0, R12
	TZCNTL    R12, R12
	JCS       longer

	// Ids and times have one width. Taking it from the step lets the processor run ahead of the search.
	CMPL step_changes(DX), $64
	JHS  varied
	MOVL step_width(DX), R13
	CMPL R12, R13
	JNE  changed
	LEAQ 1(CX)(R13*1), CX
	JMP  quote

changed:
	MOVL R12, step_width(DX)
	INCL step_changes(DX)

varied:
	LEAQ 1(CX)(R12*1), CX

quote:
	CMPB -1(SI)(CX*1), $0x22
	JNE  done

take:
	MOVL R11, (DI)(R10*8)
	MOVL CX, 4(DI)(R10*8)
	INCQ R10
	MOVQ CX, AX
	MOVQ DX, BX
	JMP  next

longer:
	ADDQ $32, CX
	CMPQ CX, R8
	JLE  string
	JMP  done

bare:
	MOVL (SI)(R11*1), R12
	CMPB R12, $0x39
	JHI  word
	MOVQ R11, CX
	CMPB R12, $0x2d
	JNE  number
	INCQ CX

number:
	// R12 has a bit for each of 32 bytes that is not a digit. A number that reaches their end is left.
	VMOVDQU   (SI)(CX*1), Y0
	VPADDB    toTop<>(SB), Y0, Y0
	VPCMPGTB  topDigits<>(SB), Y0, Y0
	VPMOVMSKB Y0, R12
	NOTL      R12
	TZCNTL    R12, R13
	JLS       done
	CMPB      (SI)(CX*1), $0x30
	JNE       fraction
	CMPQ      R13, $1
	JNE       done

fraction:
	ADDQ   R13, CX
	CMPB   (SI)(CX*1), $0x2e
	JNE    exponent
	SHRXQ  R13, R12, R12
	SHRQ   $1, R12
	TZCNTL R12, R13
	JLS    done
	LEAQ   1(CX)(R13*1), CX

exponent:
	MOVBLZX (SI)(CX*1), R12
	ORL     $0x20, R12
	CMPL    R12, $0x65
	JNE     take
	JMP     done

word:
	LEAQ 4(R11), CX
	CMPL R12, $0x65757274 // true
	JEQ  take
	CMPL R12, $0x6c6c756e // null
	JEQ  take
	CMPL R12, $0x736c6166 // fals
	JNE  done
	INCQ CX
	CMPB 4(SI)(R11*1), $0x65
	JEQ  take
	JMP  done

closed:
	MOVQ R11, AX
	MOVQ DX, BX

done:
	VZEROUPPER
	MOVQ AX, end+64(FP)
	MOVQ BX, to+72(FP)
	MOVQ R10, count+80(FP)
	RET
