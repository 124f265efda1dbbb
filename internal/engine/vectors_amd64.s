//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// For each width from 1, the shuffle that takes four 32-bit codes to that width.
DATA narrow<>+0(SB)/8, $0x808080800c080400
DATA narrow<>+8(SB)/8, $0x8080808080808080
DATA narrow<>+16(SB)/8, $0x0d0c090805040100
DATA narrow<>+24(SB)/8, $0x8080808080808080
DATA narrow<>+32(SB)/8, $0x0908060504020100
DATA narrow<>+40(SB)/8, $0x808080800e0d0c0a
DATA narrow<>+48(SB)/8, $0x0706050403020100
DATA narrow<>+56(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL narrow<>(SB), RODATA|NOPTR, $64

// For each width from 1, the shuffle that takes four codes to 64 bits each.
DATA widen<>+0(SB)/8, $0x8080808080808000
DATA widen<>+8(SB)/8, $0x8080808080808001
DATA widen<>+16(SB)/8, $0x8080808080808002
DATA widen<>+24(SB)/8, $0x8080808080808003
DATA widen<>+32(SB)/8, $0x8080808080800100
DATA widen<>+40(SB)/8, $0x8080808080800302
DATA widen<>+48(SB)/8, $0x8080808080800504
DATA widen<>+56(SB)/8, $0x8080808080800706
DATA widen<>+64(SB)/8, $0x8080808080020100
DATA widen<>+72(SB)/8, $0x8080808080050403
DATA widen<>+80(SB)/8, $0x8080808080080706
DATA widen<>+88(SB)/8, $0x80808080800b0a09
DATA widen<>+96(SB)/8, $0x8080808003020100
DATA widen<>+104(SB)/8, $0x8080808007060504
DATA widen<>+112(SB)/8, $0x808080800b0a0908
DATA widen<>+120(SB)/8, $0x808080800f0e0d0c
GLOBL widen<>(SB), RODATA|NOPTR, $128

// MAGIC is 1.5 * 2^52, near which the low bits of a float count whole numbers.
#define MAGIC $0x4338000000000000

#define BROADCAST(value, x, y) \
	MOVQ         value, AX; \
	VMOVQ        AX, x;     \
	VPBROADCASTQ x, y

// SHUFFLE loads the row of a table, whose rows have 2^shift bytes, for the width in CX.
#define SHUFFLE(table, shift, to) \
	LEAQ    -1(CX), AX;    \
	SHLQ    shift, AX;     \
	LEAQ    table(SB), R8; \
	VMOVDQU (R8)(AX*1), to

// MISSING puts the largest code of the width in CX in each lane of Y11.
#define MISSING \
	SHLQ $3, CX; \
	MOVQ $1, R8; \
	SHLQ CX, R8; \
	DECQ R8;     \
	BROADCAST(R8, X11, Y11)

// STORE narrows the codes in Y1 by X14, and writes them at DI.
#define STORE \
	VPSHUFD $0x08, Y1, Y1; \
	VPERMQ  $0x08, Y1, Y1; \
	VPSHUFB X14, X1, X1;   \
	VMOVDQU X1, (DI)

// TOTAL adds the lanes of Y5 into AX.
#define TOTAL \
	VEXTRACTI128 $1, Y5, X0;    \
	VPADDQ       X0, X5, X5;    \
	VPSHUFD      $0x4e, X5, X0; \
	VPADDQ       X0, X5, X5;    \
	VMOVQ        X5, AX

// func packIntsAVX2(out *byte, values *int64, groups, width int, base int64)
TEXT ·packIntsAVX2(SB), NOSPLIT, $0-40
	MOVQ         out+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         groups+16(FP), BX
	MOVQ         width+24(FP), CX
	VPBROADCASTQ base+32(FP), Y13
	SHUFFLE(narrow<>, $4, X14)

loop:
	VMOVDQU (SI), Y1
	VPSUBQ  Y13, Y1, Y1
	STORE
	ADDQ    $32, SI
	LEAQ    (DI)(CX*4), DI
	DECQ    BX
	JNZ     loop
	VZEROUPPER
	RET

// func packFloatsAVX2(out *byte, values *float64, groups, width int, base int64, stride int, scale float64) (fits bool)
TEXT ·packFloatsAVX2(SB), NOSPLIT, $0-57
	MOVQ         out+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         groups+16(FP), BX
	MOVQ         width+24(FP), CX
	VPBROADCASTQ base+32(FP), Y13
	MOVQ         stride+40(FP), DX
	VBROADCASTSD scale+48(FP), Y10
	SHUFFLE(narrow<>, $4, X14)
	MISSING
	BROADCAST(MAGIC, X12, Y12)
	VPADDQ       Y12, Y13, Y13
	VPCMPEQQ     Y9, Y9, Y9
	VPXOR        Y5, Y5, Y5        // gathers the bits of all that is wrong

loop:
	VMOVUPD (SI), Y0
	VCMPPD  $3, Y0, Y0, Y4 // NaN
	VMULPD  Y10, Y0, Y1
	VADDPD  Y12, Y1, Y1
	VSUBPD  Y12, Y1, Y2
	VDIVPD  Y10, Y2, Y2
	VPXOR   Y0, Y2, Y2     // not 0 if the value would not come back
	VPSUBQ  Y13, Y1, Y1    // the code
	VPSUBQ  Y9, Y1, Y3
	VPOR    Y1, Y3, Y3
	VPANDN  Y3, Y11, Y3    // not 0 if it or the next is too wide
	VPOR    Y3, Y2, Y2
	VPANDN  Y2, Y4, Y2
	VPOR    Y2, Y5, Y5
	VPOR    Y4, Y1, Y1
	STORE
	ADDQ    $32, SI
	ADDQ    DX, DI
	DECQ    BX
	JNZ     loop
	VPTEST  Y5, Y5
	SETEQ   fits+56(FP)
	VZEROUPPER
	RET

// func unpackIntsAVX2(out *int64, codes *byte, groups, width int, base int64)
TEXT ·unpackIntsAVX2(SB), NOSPLIT, $0-40
	MOVQ         out+0(FP), DI
	MOVQ         codes+8(FP), SI
	MOVQ         groups+16(FP), BX
	MOVQ         width+24(FP), CX
	VPBROADCASTQ base+32(FP), Y13
	SHUFFLE(widen<>, $5, Y14)

loop:
	VBROADCASTI128 (SI), Y0
	VPSHUFB        Y14, Y0, Y0
	VPADDQ         Y13, Y0, Y0
	VMOVDQU        Y0, (DI)
	LEAQ           (SI)(CX*4), SI
	ADDQ           $32, DI
	DECQ           BX
	JNZ            loop
	VZEROUPPER
	RET

// func unpackFloatsAVX2(out *float64, codes *byte, groups, width int, base int64, scale float64)
TEXT ·unpackFloatsAVX2(SB), NOSPLIT, $0-48
	MOVQ         out+0(FP), DI
	MOVQ         codes+8(FP), SI
	MOVQ         groups+16(FP), BX
	MOVQ         width+24(FP), CX
	VPBROADCASTQ base+32(FP), Y13
	VBROADCASTSD scale+40(FP), Y10
	MOVQ         CX, DX
	SHUFFLE(widen<>, $5, Y14)
	MISSING
	BROADCAST(MAGIC, X12, Y12)
	VPADDQ       Y12, Y13, Y13
	BROADCAST($0x7ff8000000000001, X9, Y9) // math.NaN()

loop:
	VBROADCASTI128 (SI), Y0
	VPSHUFB        Y14, Y0, Y0
	VPCMPEQQ       Y11, Y0, Y1
	VPADDQ         Y13, Y0, Y0
	VSUBPD         Y12, Y0, Y0
	VDIVPD         Y10, Y0, Y0
	VBLENDVPD      Y1, Y9, Y0, Y0
	VMOVUPD        Y0, (DI)
	LEAQ           (SI)(DX*4), SI
	ADDQ           $32, DI
	DECQ           BX
	JNZ            loop
	VZEROUPPER
	RET

// func spreadAVX2(values *float64, groups int, lanes *[2][4]float64) (nans, negativeZeros int64)
TEXT ·spreadAVX2(SB), NOSPLIT, $0-40
	MOVQ  values+0(FP), SI
	MOVQ  groups+8(FP), BX
	MOVQ  lanes+16(FP), DI
	BROADCAST($0x7ff0000000000000, X2, Y2)
	BROADCAST($0x8000000000000000, X7, Y7)
	VPOR  Y7, Y2, Y3
	VPXOR Y5, Y5, Y5
	VPXOR Y6, Y6, Y6

loop:
	VMOVUPD  (SI), Y0
	VMINPD   Y2, Y0, Y2     // keeps Y2 where Y0 is NaN
	VMAXPD   Y3, Y0, Y3
	VCMPPD   $3, Y0, Y0, Y1
	VPSUBQ   Y1, Y5, Y5
	VPCMPEQQ Y7, Y0, Y1
	VPOR     Y1, Y6, Y6
	ADDQ     $32, SI
	DECQ     BX
	JNZ      loop
	VMOVUPD   Y2, (DI)
	VMOVUPD   Y3, 32(DI)
	TOTAL
	MOVQ      AX, nans+24(FP)
	VMOVMSKPD Y6, AX
	MOVQ      AX, negativeZeros+32(FP)
	VZEROUPPER
	RET

// func zeroNaNsAVX2(out, values *float64, groups int) (nans int)
TEXT ·zeroNaNsAVX2(SB), NOSPLIT, $0-32
	MOVQ  out+0(FP), DI
	MOVQ  values+8(FP), SI
	MOVQ  groups+16(FP), BX
	VPXOR Y5, Y5, Y5

loop:
	VMOVUPD (SI), Y0
	VCMPPD  $3, Y0, Y0, Y1
	VPSUBQ  Y1, Y5, Y5
	VPANDN  Y0, Y1, Y0
	VMOVUPD Y0, (DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	DECQ    BX
	JNZ     loop
	TOTAL
	MOVQ    AX, nans+24(FP)
	VZEROUPPER
	RET

#define ARITHMETIC(label, instruction) \
label:                             \
	VMOVUPD     (SI)(AX*1), Y0;     \
	instruction (DX)(AX*1), Y0, Y0; \
	VMOVUPD     Y0, (DI)(AX*1);     \
	ADDQ        $32, AX;            \
	DECQ        BX;                 \
	JNZ         label;              \
	VZEROUPPER;                     \
	RET

// func arithmeticAVX2(op operation, out, a, b *float64, groups int)
TEXT ·arithmeticAVX2(SB), NOSPLIT, $0-40
	MOVQ op+0(FP), CX
	MOVQ out+8(FP), DI
	MOVQ a+16(FP), SI
	MOVQ b+24(FP), DX
	MOVQ groups+32(FP), BX
	XORQ AX, AX
	CMPQ CX, $const_subtracting
	JEQ  subtract
	CMPQ CX, $const_multiplying
	JEQ  multiply
	CMPQ CX, $const_dividing
	JEQ  divide
	ARITHMETIC(add, VADDPD)
	ARITHMETIC(subtract, VSUBPD)
	ARITHMETIC(multiply, VMULPD)
	ARITHMETIC(divide, VDIVPD)

// The tests leave in y all ones where they hold of the four values from at on.
#define FLOATS(predicate, at, y) \
	VMOVUPD at(SI), y; \
	VCMPPD  $predicate, at(DX), y, y

#define EQUAL_FLOATS(at, y) FLOATS(0, at, y)
#define UNEQUAL_FLOATS(at, y) FLOATS(4, at, y)
#define LESS_FLOATS(at, y) FLOATS(1, at, y)
#define AT_MOST_FLOATS(at, y) FLOATS(2, at, y)

#define EQUAL_INTS(at, y) \
	VMOVDQU  at(SI), y; \
	VPCMPEQQ at(DX), y, y

#define LESS_INTS(at, y) \
	VMOVDQU  at(DX), y; \
	VPCMPGTQ at(SI), y, y

#define AT_MOST_INTS(at, y) \
	VMOVDQU  at(SI), y;    \
	VPCMPGTQ at(DX), y, y; \
	VPXOR    Y2, y, y

// BOOLS stores a byte for each of four results. The product puts bit i at the foot of byte i.
#define BOOLS(y, at) \
	VMOVMSKPD y, AX;               \
	IMUL3L    $0x00204081, AX, AX; \
	ANDL      $0x01010101, AX;     \
	MOVL      AX, at(DI)

#define COMPARE(label, test) \
label:            \
	test(0, Y0);  \
	test(32, Y1); \
	BOOLS(Y0, 0); \
	BOOLS(Y1, 4); \
	ADDQ $64, SI; \
	ADDQ $64, DX; \
	ADDQ $8, DI;  \
	DECQ BX;      \
	JNZ  label;   \
	VZEROUPPER;   \
	RET

// func compareAVX2(out *bool, a, b *byte, groups int, op Comparison, floats bool)
TEXT ·compareAVX2(SB), NOSPLIT, $0-34
	MOVQ     out+0(FP), DI
	MOVQ     a+8(FP), SI
	MOVQ     b+16(FP), DX
	MOVQ     groups+24(FP), BX
	VPCMPEQQ Y2, Y2, Y2
	CMPB     floats+33(FP), $0
	JEQ      ints
	CMPB     op+32(FP), $const_NotEqual
	JEQ      unequalFloats
	CMPB     op+32(FP), $const_Less
	JLT      equalFloats
	JEQ      lessFloats
	COMPARE(atMostFloats, AT_MOST_FLOATS)
	COMPARE(lessFloats, LESS_FLOATS)
	COMPARE(equalFloats, EQUAL_FLOATS)
	COMPARE(unequalFloats, UNEQUAL_FLOATS)

ints:
	CMPB op+32(FP), $const_Less
	JLT  equalInts
	JEQ  lessInts
	COMPARE(atMostInts, AT_MOST_INTS)
	COMPARE(lessInts, LESS_INTS)
	COMPARE(equalInts, EQUAL_INTS)

// func roundToSinglesAVX2(values *float64, groups int)
TEXT ·roundToSinglesAVX2(SB), NOSPLIT, $0-16
	MOVQ values+0(FP), DI
	MOVQ groups+8(FP), BX

next:
	VCVTPD2PSY (DI), X0
	VCVTPS2PD  X0, Y0
	VMOVUPD    Y0, (DI)
	ADDQ       $32, DI
	DECQ       BX
	JNZ        next
	VZEROUPPER
	RET
