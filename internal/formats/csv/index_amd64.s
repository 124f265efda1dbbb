//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// MASK sets a bit of dst for each byte of the block (Y0, Y1) that equals those of vector.
#define MASK(vector, dst) \
	VPCMPEQB  Y0, vector, Y2 \
	VPCMPEQB  Y1, vector, Y3 \
	VPMOVMSKB Y2, dst        \
	VPMOVMSKB Y3, DX         \
	SHLQ      $32, DX        \
	ORQ       DX, dst

// EMIT stores the positions of the low 8 bits of AX. It always stores 8 and
// advances by those that count, so no branch depends on the data.
#define EMIT \
	MOVBLZX AL, DX              \
	SHRQ    $8, AX              \
	SHLL    $5, DX              \
	VPADDD  (R8)(DX*1), Y4, Y2  \
	POPCNTL DX, DX              \
	VMOVDQU Y2, (DI)            \
	VPADDD  Y5, Y4, Y4          \
	LEAQ    (DI)(DX*4), DI

#define SPLAT(value, x, y) \
	MOVQ         value, AX \
	VMOVQ        AX, x     \
	VPBROADCASTB x, y

// indexAVX2 is indexer.portable and indexer.step for whole blocks.
TEXT ·indexAVX2(SB), NOSPLIT, $8-56
	MOVQ x+0(FP), R9
	MOVQ text+8(FP), SI
	MOVQ blocks+16(FP), AX
	SHLQ $6, AX
	ADDQ SI, AX
	MOVQ AX, end-8(SP)
	MOVQ ends+32(FP), DI
	MOVQ table+40(FP), R8

	SPLAT(indexer_delimiter(R9), X8, Y8)
	SPLAT(indexer_quote(R9), X9, Y9)
	SPLAT($10, X10, Y10)
	SPLAT($13, X11, Y11)
	MOVQ         position+24(FP), AX
	VMOVQ        AX, X4
	VPBROADCASTD X4, Y4
	MOVQ         $8, AX
	VMOVQ        AX, X5
	VPBROADCASTD X5, Y5
	VPCMPEQB     Y12, Y12, Y12       // all ones
	VMOVDQA      Y12, Y7             // the least byte
	VPXOR        Y6, Y6, Y6          // the bits of all bytes
	MOVQ         indexer_inQuotes(R9), R12
	MOVQ         indexer_afterSeparator(R9), R13
	MOVQ         indexer_lines(R9), R14
	MOVQ         indexer_afterQuote(R9), R15
	ORQ          indexer_afterReturn(R9), R15
	ORQ          R12, R15            // not zero if the last block left something pending

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPOR    Y0, Y1, Y2
	VPMINUB Y0, Y1, Y3
	VPOR    Y2, Y6, Y6
	VPMINUB Y3, Y7, Y7
	MASK(Y10, BX)
	MASK(Y8, AX)
	ORQ     BX, AX

	// Most blocks have no quote and no carriage return.
	VPCMPEQB  Y0, Y9, Y2
	VPCMPEQB  Y1, Y9, Y3
	VPCMPEQB  Y0, Y11, Y13
	VPCMPEQB  Y1, Y11, Y14
	VPOR      Y2, Y3, Y2
	VPOR      Y13, Y14, Y13
	VPOR      Y2, Y13, Y2
	VPMOVMSKB Y2, DX
	ORQ       R15, DX
	JNZ       special

emit:
	POPCNTQ BX, BX
	ADDQ    BX, R14
	MOVQ    AX, R13
	SHRQ    $63, R13
	EMIT
	EMIT
	EMIT
	EMIT
	EMIT
	EMIT
	EMIT
	EMIT
	ADDQ    $64, SI
	CMPQ    SI, end-8(SP)
	JB      loop

	MOVQ      R12, indexer_inQuotes(R9)
	MOVQ      R13, indexer_afterSeparator(R9)
	MOVQ      R14, indexer_lines(R9)
	VPMOVMSKB Y6, AX
	ORQ       AX, indexer_nonASCII(R9)
	VPXOR     Y2, Y2, Y2
	VPCMPEQB  Y2, Y7, Y7
	VPMOVMSKB Y7, AX
	ORQ       AX, indexer_irregular(R9)
	SUBQ      ends+32(FP), DI
	SHRQ      $2, DI
	MOVQ      DI, ret+48(FP)
	VZEROUPPER
	RET

special:
	MASK(Y9, CX)
	MASK(Y11, R10)

	// A carry-less product with all ones is the running parity of the quotes.
	VMOVQ      CX, X2
	VPCLMULQDQ $0, X12, X2, X2
	VMOVQ      X2, R11
	XORQ       R12, R11
	MOVQ       R11, R12
	SARQ       $63, R12
	ANDNQ      AX, R11, AX
	ANDNQ      R10, R11, R10
	ORQ        CX, indexer_quotes(R9)
	ORQ        R10, indexer_returns(R9)

	// A carriage return that no line feed follows.
	MOVQ  indexer_afterReturn(R9), DX
	LEAQ  (DX)(R10*2), DX
	ANDNQ DX, BX, R15
	ANDNQ BX, R11, BX
	SHRQ  $63, R10
	MOVQ  R10, indexer_afterReturn(R9)

	// A quote that opens after neither a separator nor a quote.
	ANDQ  CX, R11
	MOVQ  indexer_afterQuote(R9), DX
	LEAQ  (DX)(CX*2), DX
	SHRQ  $63, CX
	MOVQ  CX, indexer_afterQuote(R9)
	LEAQ  (R13)(AX*2), R13
	ORQ   DX, R13
	ANDQ  R11, DX
	ORQ   DX, indexer_doubled(R9)
	ANDNQ R11, R13, R11
	ORQ   R11, R15
	ORQ   R15, indexer_irregular(R9)

	LEAQ (CX)(R10*1), R15
	ORQ  R12, R15
	JMP  emit
