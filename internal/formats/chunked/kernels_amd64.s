#include "textflag.h"
#include "go_asm.h"

// func reduceLanesAVX2(l *lanes, values *float32, n int)
TEXT ·reduceLanesAVX2(SB), NOSPLIT, $0-24
	MOVQ    l+0(FP), DI
	MOVQ    values+8(FP), SI
	MOVQ    n+16(FP), CX
	VMOVUPD lanes_sums(DI), Y0
	VMOVUPD lanes_sums+32(DI), Y1
	VMOVUPS lanes_least(DI), Y2
	VMOVUPS lanes_greatest(DI), Y3
	VMOVDQU lanes_present(DI), Y4
	VMOVDQU lanes_signs(DI), Y5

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

	VMOVUPD Y0, lanes_sums(DI)
	VMOVUPD Y1, lanes_sums+32(DI)
	VMOVUPS Y2, lanes_least(DI)
	VMOVUPS Y3, lanes_greatest(DI)
	VMOVDQU Y4, lanes_present(DI)
	VMOVDQU Y5, lanes_signs(DI)
	VZEROUPPER
	RET

// func widenAVX2(dst *float64, src *float32, n int)
TEXT ·widenAVX2(SB), NOSPLIT, $0-24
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
