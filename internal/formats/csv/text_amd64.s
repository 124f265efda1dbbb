//go:build !purego

#include "textflag.h"

#define TABLE(name, low, high) \
	DATA  name<>+0(SB)/8, low  \
	DATA  name<>+8(SB)/8, high \
	GLOBL name<>(SB), RODATA|NOPTR, $16

// The method is Keiser and Lemire's. Each bit is a way in which two bytes may be
// wrong together, and it is set by three tables of their nibbles only if they are:
// 01 too short, 02 too long, 04 20 40 overlong, 08 40 too large, 10 a surrogate,
// and 80 two continuations, which is right just after the lead of a longer character.
TABLE(firstHigh, $0x0202020202020202, $0x4915012180808080)
TABLE(firstLow, $0xcbcbcb8b8383a3e7, $0xcbcbdbcbcbcbcbcb)
TABLE(secondHigh, $0x0101010101010101, $0x01010101babaaee6)

#define SPLAT(value, x, y) \
	MOVQ         value, DX \
	VMOVQ        DX, x     \
	VPBROADCASTB x, y

// CHECK adds the errors in the 32 bytes at an offset to Y6, and their continuations to AX.
#define CHECK(offset) \
	VMOVDQU   (offset)(SI), Y0   \
	VMOVDQU   (offset-1)(SI), Y1 \
	VPCMPGTB  Y0, Y14, Y2        \
	VPMOVMSKB Y2, DX             \
	POPCNTL   DX, DX             \
	ADDQ      DX, AX             \
	VPSRLW    $4, Y0, Y0         \
	VPSRLW    $4, Y1, Y2         \
	VPAND     Y10, Y0, Y0        \
	VPAND     Y10, Y1, Y1        \
	VPAND     Y10, Y2, Y2        \
	VPSHUFB   Y0, Y9, Y0         \
	VPSHUFB   Y1, Y8, Y1         \
	VPSHUFB   Y2, Y7, Y2         \
	VPAND     Y1, Y0, Y0         \
	VPAND     Y2, Y0, Y0         \
	VMOVDQU   (offset-2)(SI), Y1 \
	VMOVDQU   (offset-3)(SI), Y2 \
	VPSUBUSB  Y11, Y1, Y1        \
	VPSUBUSB  Y12, Y2, Y2        \
	VPOR      Y2, Y1, Y1         \
	VPAND     Y13, Y1, Y1        \
	VPXOR     Y1, Y0, Y0         \
	VPOR      Y0, Y6, Y6

TEXT ·utf8AVX2(SB), NOSPLIT, $0-25
	MOVQ           text+0(FP), SI
	MOVQ           blocks+8(FP), CX
	VBROADCASTI128 firstHigh<>(SB), Y7
	VBROADCASTI128 firstLow<>(SB), Y8
	VBROADCASTI128 secondHigh<>(SB), Y9
	SPLAT($0x0f, X10, Y10)
	SPLAT($0x60, X11, Y11)
	SPLAT($0x70, X12, Y12)
	SPLAT($0x80, X13, Y13)
	SPLAT($0xc0, X14, Y14)
	VPXOR          Y6, Y6, Y6
	XORL           AX, AX

loop:
	VMOVDQU   -3(SI), Y0
	VPOR      (SI), Y0, Y0
	VPOR      32(SI), Y0, Y0
	VPMOVMSKB Y0, DX
	TESTL     DX, DX
	JNZ       check

next:
	ADDQ   $64, SI
	DECQ   CX
	JNZ    loop
	MOVQ   AX, continuations+16(FP)
	VPTEST Y6, Y6
	SETEQ  valid+24(FP)
	VZEROUPPER
	RET

check:
	CHECK(0)
	CHECK(32)
	JMP next
