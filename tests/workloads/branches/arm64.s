// Each kind of branch, with a constant among the code.
	.text
	.globl branches
	.type branches, %function
branches:
1:	subs x0, x0, #1
	b.ne 1b		// ↑
	cbz x0, 2f	// ↓
	tbnz w1, #3, 1b	// ↑
	bl callee	// →
	blr x3		// →
	bic x0, x0, x1
	brk #0x100
	b 2f		// ↓
	.word 0x14000000
2:	br x16		// →
	ret		// ←
	.size branches, . - branches

	.type callee, %function
callee:	ret
	.size callee, . - callee
