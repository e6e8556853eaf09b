@ Each kind of branch, for Arm and for Thumb, with a constant among the code.
	.syntax unified
	.arch armv7-a
	.text
	.globl branches
	.type branches, %function
branches:
1:	subs r0, #1
	bne 1b		@ ↑
	bls 2f		@ ↓
	bl callee	@ →
	blx r3		@ →
	bic r0, r0, #1
	it eq
	bxeq lr		@ ←
	b 2f		@ ↓
	.balign 4
	.word 0xeafffffe
2:	ble 1b		@ ↑
	bx r2		@ →
	pop {r4, pc}	@ ←
	.size branches, . - branches

	.type callee, %function
callee:	bx lr
	.size callee, . - callee
