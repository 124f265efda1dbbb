//go:build !purego

#include "textflag.h"
#include "go_asm.h"

#define CONSTANT(name, value) \
	DATA  name<>+0(SB)/8, value  \
	DATA  name<>+8(SB)/8, value  \
	DATA  name<>+16(SB)/8, value \
	DATA  name<>+24(SB)/8, value \
	GLOBL name<>(SB), RODATA|NOPTR, $32

CONSTANT(zeros, $0x3030303030303030)
CONSTANT(nines, $0x0909090909090909)
CONSTANT(units, $0x0101010101010101)
CONSTANT(lowByte, $0xff)
CONSTANT(lowHalf, $0xffffffff)
CONSTANT(minus, $0x1d)
CONSTANT(one, $1)
CONSTANT(eight, $8)
CONSTANT(tens, $0x010a010a010a010a)
CONSTANT(hundreds, $0x0001006400010064)
CONSTANT(myriad, $10000)
CONSTANT(twoTo52, $0x4330000000000000)
CONSTANT(nan, $0x7ff8000000000001)

// LOAD takes four fields, one to a lane. Y0 gets their bytes less '0', moved to
// the top of the lane, with a leading minus as a zero. Y1 gets their lengths,
// Y2 marks the negative ones and Y3 those that are too long.
#define LOAD \
	MOVL         (SI), AX             \
	MOVL         8(SI), BX            \
	MOVL         16(SI), DX           \
	MOVL         24(SI), R10          \
	VMOVQ        (R8)(AX*1), X0       \
	VPBROADCASTQ (R8)(BX*1), Y1       \
	VPBROADCASTQ (R8)(DX*1), Y2       \
	VPBROADCASTQ (R8)(R10*1), Y3      \
	VPBLENDD     $0x0c, Y1, Y0, Y0    \
	VPBLENDD     $0xc0, Y3, Y2, Y2    \
	VPBLENDD     $0xf0, Y2, Y0, Y0    \
	VPXOR        zeros<>(SB), Y0, Y0  \
	VMOVDQU      (SI), Y2             \
	VPSRLQ       $32, Y2, Y1          \
	VPSUBD       Y2, Y1, Y1           \
	VPAND        lowHalf<>(SB), Y1, Y1 \
	VPAND        lowByte<>(SB), Y0, Y3 \
	VPCMPEQQ     minus<>(SB), Y3, Y2  \
	VPAND        Y2, Y3, Y3           \
	VPXOR        Y3, Y0, Y0           \
	VPSUBQ       Y1, Y14, Y3          \
	VPSLLQ       $3, Y3, Y3           \
	VPSLLVQ      Y3, Y0, Y0           \
	VPCMPGTQ     Y14, Y1, Y3

// COMBINE turns the 8 digits in each lane of y into their number.
#define COMBINE(y, spare) \
	VPMADDUBSW tens<>(SB), y, y     \
	VPMADDWD   hundreds<>(SB), y, y \
	VPSRLQ     $32, y, spare        \
	VPMULUDQ   myriad<>(SB), y, y   \
	VPADDQ     spare, y, y

// ACCEPT marks in Y3 the lanes of Y0 that are all digits, are not too long and
// have a positive count of digits in Y4.
#define ACCEPT \
	VPCMPGTQ Y15, Y4, Y4          \
	VPANDN   Y4, Y3, Y3           \
	VPSUBUSB nines<>(SB), Y0, Y4  \
	VPCMPEQQ Y15, Y4, Y4          \
	VPAND    Y4, Y3, Y3

// NEXT stores Y0 and the lanes that Y3 does not mark, and loops.
#define NEXT \
	VMOVDQU   Y0, (DI) \
	VMOVMSKPD Y3, AX   \
	XORL      $15, AX  \
	MOVB      AL, (R9) \
	ADDQ      $32, SI  \
	ADDQ      $32, DI  \
	INCQ      R9       \
	DECQ      CX       \
	JNZ       loop

TEXT ·integersAVX2(SB), NOSPLIT, $0-40
	MOVQ    text+0(FP), R8
	MOVQ    spans+8(FP), SI
	MOVQ    groups+16(FP), CX
	MOVQ    out+24(FP), DI
	MOVQ    left+32(FP), R9
	VMOVDQU eight<>(SB), Y14
	VPXOR   Y15, Y15, Y15

loop:
	LOAD
	VPADDQ Y2, Y1, Y4
	ACCEPT
	COMBINE(Y0, Y4)
	VPXOR  Y2, Y0, Y0
	VPSUBQ Y2, Y0, Y0
	NEXT
	VZEROUPPER
	RET

// TRAIT adds a trait to AX if any lane of y is marked.
#define TRAIT(y, trait) \
	VPTEST  y, y        \
	LEAQ    trait(AX), BX \
	CMOVQNE BX, AX

TEXT ·floatsAVX2(SB), NOSPLIT, $0-56
	MOVQ         text+0(FP), R8
	MOVQ         spans+8(FP), SI
	MOVQ         groups+16(FP), CX
	MOVQ         out+24(FP), DI
	MOVQ         left+32(FP), R9
	MOVQ         point+40(FP), AX
	VMOVQ        AX, X13
	VPBROADCASTB X13, Y13
	VMOVDQU      eight<>(SB), Y14
	VPXOR        Y15, Y15, Y15
	VPXOR        Y9, Y9, Y9       // lanes that were empty,
	VPXOR        Y10, Y10, Y10    // whole numbers,
	VPXOR        Y11, Y11, Y11    // fractions,
	VPXOR        Y12, Y12, Y12    // or negative whole numbers

loop:
	LOAD

	// Y5 gets a 1 in the place of the point: read as digits, that is the divisor.
	VPCMPEQB Y13, Y0, Y5
	VPAND    units<>(SB), Y5, Y5
	VPCMPEQQ Y15, Y5, Y6         // no point

	// Move the digits before the first point up over it.
	VPSUBQ  one<>(SB), Y5, Y7
	VPOR    Y5, Y6, Y4
	VPANDN  Y7, Y4, Y7           // the bytes before it
	VPAND   Y7, Y0, Y8
	VPSLLQ  $8, Y8, Y8
	VPSLLQ  $8, Y7, Y7
	VPANDN  lowByte<>(SB), Y6, Y4
	VPOR    Y4, Y7, Y7           // those and the point
	VPANDN  Y0, Y7, Y0
	VPOR    Y8, Y0, Y0

	VPANDN one<>(SB), Y6, Y7
	VPADDQ Y2, Y1, Y4
	VPSUBQ Y7, Y4, Y4
	ACCEPT
	COMBINE(Y0, Y4)
	COMBINE(Y5, Y4)
	VPSUBQ Y6, Y5, Y5

	// Minus zero is left out, since it differs as an integer.
	VPCMPEQQ Y15, Y0, Y4
	VPAND    Y2, Y4, Y4
	VPANDN   Y3, Y4, Y3

	VPAND  Y3, Y6, Y4
	VPOR   Y4, Y10, Y10
	VPAND  Y2, Y4, Y4
	VPOR   Y4, Y12, Y12
	VPANDN Y3, Y6, Y4
	VPOR   Y4, Y11, Y11

	VPOR      twoTo52<>(SB), Y0, Y0
	VPOR      twoTo52<>(SB), Y5, Y5
	VSUBPD    twoTo52<>(SB), Y0, Y0
	VSUBPD    twoTo52<>(SB), Y5, Y5
	VDIVPD    Y5, Y0, Y0
	VPSLLQ    $63, Y2, Y2
	VPXOR     Y2, Y0, Y0
	VPCMPEQQ  Y15, Y1, Y1
	VBLENDVPD Y1, nan<>(SB), Y0, Y0
	VPOR      Y1, Y9, Y9
	VPOR      Y1, Y3, Y3
	NEXT

	XORL AX, AX
	TRAIT(Y9, const_isMissing)
	TRAIT(Y10, const_isInt)
	TRAIT(Y11, const_isFloat)
	TRAIT(Y12, const_isNegative)
	MOVQ AX, ret+48(FP)
	VZEROUPPER
	RET
