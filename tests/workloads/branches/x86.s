# Each kind of branch, for x86-64 and i386. In all of these files a comment that is an arrow says
# which way the instruction goes: up, down, out of the function or back to its caller.
	.text
	.globl branches
	.type branches, @function
branches:
1:	dec %eax
	jne 1b		# ↑
	ja 2f		# ↓
	loop 1b		# ↑
	call callee	# →
	movl $1, 8(%eax)
	call *8(%eax)	# →
	jmp *(%eax)	# →
	jle callee	# →
2:	movzbl (%eax), %ecx
	ret		# ←
	.size branches, . - branches

	.type callee, @function
callee:	ret
	.size callee, . - callee
