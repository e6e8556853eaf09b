# Each kind of branch. With DESCRIPTORS, functions are as the first 64-bit ABI has them.
	.macro function name
	.globl \name
	.type \name, @function
	.ifdef DESCRIPTORS
	.section .opd, "aw"
	.balign 8
\name:	.quad .L\name, .TOC.@tocbase, 0
	.text
	.else
\name:
	.endif
.L\name:
	.endm

	.text
	function branches
1:	addi 3, 3, -1
	bne 7, 1b	# ↑
	blt 2f		# ↓
	bdnz 1b		# ↑
	bl callee	# →
	nop
	bctrl		# →
	beqlr		# ←
	b 2f		# ↓
	beq .		# ↑
2:	bctr		# →
	blr		# ←
	.size branches, . - .Lbranches

	function callee
	blr
	.size callee, . - .Lcallee
