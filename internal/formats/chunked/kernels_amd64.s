#include "textflag.h"
#include "go_asm.h"

// func reduceSinglesAVX2(l *singleLanes, values *float32, n int)
TEXT ·reduceSinglesAVX2(SB), NOSPLIT, $0-24
	MOVQ    l+0(FP), DI
	MOVQ    values+8(FP), SI
	MOVQ    n+16(FP), CX
	VMOVUPD singleLanes_sums(DI), Y0
	VMOVUPD singleLanes_sums+32(DI), Y1
	VMOVUPS singleLanes_least(DI), Y2
	VMOVUPS singleLanes_greatest(DI), Y3
	VMOVDQU singleLanes_present(DI), Y4
	VMOVDQU singleLanes_signs(DI), Y5

next:
	VMOVUPS (SI), Y6

	// Given a NaN, these keep the value so far.
	VMINPS Y2, Y6, Y2
	VMAXPS Y3, Y6, Y3

	// Y7 is all ones where there is a number.
	VCMPPS       $7, Y6, Y6, Y7
	VPSUBD       Y7, Y4, Y4
	VANDPS       Y7, Y6, Y6
	VORPS        Y6, Y5, Y5
	VCVTPS2PD    X6, Y7
	VEXTRACTF128 $1, Y6, X6
	VCVTPS2PD    X6, Y6
	VADDPD       Y7, Y0, Y0
	VADDPD       Y6, Y1, Y1
	ADDQ         $32, SI
	SUBQ         $8, CX
	JNZ          next

	VMOVUPD Y0, singleLanes_sums(DI)
	VMOVUPD Y1, singleLanes_sums+32(DI)
	VMOVUPS Y2, singleLanes_least(DI)
	VMOVUPS Y3, singleLanes_greatest(DI)
	VMOVDQU Y4, singleLanes_present(DI)
	VMOVDQU Y5, singleLanes_signs(DI)
	VZEROUPPER
	RET

// func widenSinglesAVX2(dst *float64, src *float32, n int)
TEXT ·widenSinglesAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX

next:
	VCVTPS2PD (SI), Y0
	VCVTPS2PD 16(SI), Y1
	VMOVUPD   Y0, (DI)
	VMOVUPD   Y1, 32(DI)
	ADDQ      $32, SI
	ADDQ      $64, DI
	SUBQ      $8, CX
	JNZ       next
	VZEROUPPER
	RET

// DOUBLES takes four values into the registers of their lanes, as reduceSinglesAVX2 does.
#define DOUBLES(at, sum, least, greatest, present, signs) \
	VMOVUPD at(SI), Y10;             \
	VMINPD  least, Y10, least;       \
	VMAXPD  greatest, Y10, greatest; \
	VCMPPD  $7, Y10, Y10, Y11;       \
	VPSUBQ  Y11, present, present;   \
	VANDPD  Y11, Y10, Y10;           \
	VORPD   Y10, signs, signs;       \
	VADDPD  Y10, sum, sum

#define LOAD(at, base, low, high) \
	VMOVDQU at(base), low; \
	VMOVDQU at+32(base), high

#define STORE(at, base, low, high) \
	VMOVDQU low, at(base); \
	VMOVDQU high, at+32(base)

// func reduceDoublesAVX2(l *doubleLanes, values *float64, n int)
TEXT ·reduceDoublesAVX2(SB), NOSPLIT, $0-24
	MOVQ l+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ n+16(FP), CX
	LOAD(doubleLanes_sums, DI, Y0, Y1)
	LOAD(doubleLanes_least, DI, Y2, Y3)
	LOAD(doubleLanes_greatest, DI, Y4, Y5)
	LOAD(doubleLanes_present, DI, Y6, Y7)
	LOAD(doubleLanes_signs, DI, Y8, Y9)

next:
	DOUBLES(0, Y0, Y2, Y4, Y6, Y8)
	DOUBLES(32, Y1, Y3, Y5, Y7, Y9)
	ADDQ $64, SI
	SUBQ $8, CX
	JNZ  next

	STORE(doubleLanes_sums, DI, Y0, Y1)
	STORE(doubleLanes_least, DI, Y2, Y3)
	STORE(doubleLanes_greatest, DI, Y4, Y5)
	STORE(doubleLanes_present, DI, Y6, Y7)
	STORE(doubleLanes_signs, DI, Y8, Y9)
	VZEROUPPER
	RET

#define INTS(at, sum, least, greatest) \
	VMOVDQU   at(SI), Y6;           \
	VPADDQ    Y6, sum, sum;         \
	VPCMPGTQ  Y6, least, Y7;        \
	VBLENDVPD Y7, Y6, least, least; \
	VPCMPGTQ  greatest, Y6, Y7;     \
	VBLENDVPD Y7, Y6, greatest, greatest

// func reduceIntsAVX2(sums, least, greatest *[8]int64, values *int64, n int)
TEXT ·reduceIntsAVX2(SB), NOSPLIT, $0-40
	MOVQ sums+0(FP), AX
	MOVQ least+8(FP), BX
	MOVQ greatest+16(FP), DX
	MOVQ values+24(FP), SI
	MOVQ n+32(FP), CX
	LOAD(0, AX, Y0, Y1)
	LOAD(0, BX, Y2, Y3)
	LOAD(0, DX, Y4, Y5)

next:
	INTS(0, Y0, Y2, Y4)
	INTS(32, Y1, Y3, Y5)
	ADDQ $64, SI
	SUBQ $8, CX
	JNZ  next

	STORE(0, AX, Y0, Y1)
	STORE(0, BX, Y2, Y3)
	STORE(0, DX, Y4, Y5)
	VZEROUPPER
	RET

#define WIDEN(label, extend) \
label:                       \
	extend  (SI), Y0;        \
	VMOVDQU Y0, (DI);        \
	LEAQ    (SI)(DX*4), SI;  \
	ADDQ    $32, DI;         \
	SUBQ    $4, CX;          \
	JNZ     label;           \
	VZEROUPPER;              \
	RET

// func widenIntsAVX2(dst *int64, src *byte, n, size int, signed bool)
TEXT ·widenIntsAVX2(SB), NOSPLIT, $0-33
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ size+24(FP), DX
	CMPQ DX, $8
	JEQ  whole
	CMPB signed+32(FP), $0
	JEQ  unsigned
	CMPQ DX, $2
	JLT  signed8
	JEQ  signed16
	WIDEN(signed32, VPMOVSXDQ)
	WIDEN(signed16, VPMOVSXWQ)
	WIDEN(signed8, VPMOVSXBQ)
	WIDEN(whole, VMOVDQU)

unsigned:
	CMPQ DX, $2
	JLT  unsigned8
	JEQ  unsigned16
	WIDEN(unsigned32, VPMOVZXDQ)
	WIDEN(unsigned16, VPMOVZXWQ)
	WIDEN(unsigned8, VPMOVZXBQ)

// ROWS interleaves the bytes of two rows, eight items to a register.
#define ROWS(first, second, low, high) \
	VMOVDQU    first, high;       \
	VPUNPCKLBW second, high, low; \
	VPUNPCKHBW second, high, high

// QUADS leaves in a, b, c and d the items of four rows from base on.
#define QUADS(base, a, b, c, d) \
	ROWS((base), (base)(DX*1), b, d);           \
	ROWS((base)(DX*2), (base)(BX*1), X8, X9);   \
	VPUNPCKLWD X8, b, a;                        \
	VPUNPCKHWD X8, b, b;                        \
	VPUNPCKLWD X9, d, c;                        \
	VPUNPCKHWD X9, d, d

#define PUT(at, first, second) \
	VMOVDQU first, at(DI); \
	VMOVDQU second, at+16(DI)

// OCTETS stores four items, given their low and their high halves.
#define OCTETS(at, low, high) \
	VPUNPCKLDQ high, low, X8; \
	VPUNPCKHDQ high, low, X9; \
	PUT(at, X8, X9)

#define ADVANCE(label, bytes) \
	ADDQ $16, SI;    \
	ADDQ $bytes, DI; \
	SUBQ $16, CX;    \
	JNZ  label;      \
	RET

// func interleaveAVX2(dst, src *byte, n, size, stride int)
TEXT ·interleaveAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ stride+32(FP), DX
	LEAQ (DX)(DX*2), BX
	CMPQ size+24(FP), $4
	JEQ  four
	JGT  eight

two:
	ROWS((SI), (SI)(DX*1), X0, X1)
	PUT(0, X0, X1)
	ADVANCE(two, 32)

four:
	QUADS(SI, X0, X1, X2, X3)
	PUT(0, X0, X1)
	PUT(32, X2, X3)
	ADVANCE(four, 64)

eight:
	LEAQ (SI)(DX*4), AX
	QUADS(SI, X0, X1, X2, X3)
	QUADS(AX, X4, X5, X6, X7)
	OCTETS(0, X0, X4)
	OCTETS(32, X1, X5)
	OCTETS(64, X2, X6)
	OCTETS(96, X3, X7)
	ADVANCE(eight, 128)

#define BROADCAST(value, x, y) \
	MOVQ         value, AX; \
	VMOVQ        AX, x;     \
	VPBROADCASTQ x, y

// EXCHANGE swaps the masked bits of Y0 with those that lie shift above them.
#define EXCHANGE(shift, mask) \
	VPSRLQ $shift, Y0, Y1; \
	VPXOR  Y0, Y1, Y1;     \
	VPAND  mask, Y1, Y1;   \
	VPXOR  Y1, Y0, Y0;     \
	VPSLLQ $shift, Y1, Y1; \
	VPXOR  Y1, Y0, Y0

// func transposeBitsAVX2(words *uint64, n int)
TEXT ·transposeBitsAVX2(SB), NOSPLIT, $0-16
	MOVQ words+0(FP), DI
	MOVQ n+8(FP), CX
	BROADCAST($0x00aa00aa00aa00aa, X2, Y2)
	BROADCAST($0x0000cccc0000cccc, X3, Y3)
	BROADCAST($0x00000000f0f0f0f0, X4, Y4)

next:
	VMOVDQU (DI), Y0
	EXCHANGE(7, Y2)
	EXCHANGE(14, Y3)
	EXCHANGE(28, Y4)
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	SUBQ    $4, CX
	JNZ     next
	VZEROUPPER
	RET
