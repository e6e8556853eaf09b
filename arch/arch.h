/*
 * What perf knows of each architecture. The descriptor is chosen at run time, so a recording from
 * any machine reads on any other. Descriptors are constant and live for ever.
 */
#pragma once

#include "util/base/types.h"

/* As many as a mask in an attribute has bits. */
#define ARCH_MAX_REGISTERS 64

/* What unwinding needs to know. Registers go by their DWARF numbers here. */
struct calling_convention {
	u8 word_size;
	/* The perf number of each general register, and then of the program counter. */
	const u8 *perf_numbers;
	u8 program_counter;
	u8 stack_pointer;
	u8 frame_pointer;
	/* Where a call leaves its return address, if not on the stack; else 0. */
	u8 link_register;
	/* The bits of a return address that are not a signature. */
	u64 address_mask;
};

struct arch {
	const char *name;
	/* Shell patterns for what uname -m and recordings call it, up to a NULL. */
	const char *machines[4];
	/* By perf's register number, which is not DWARF's. Numbers not in use have NULL. */
	const char *const *register_names;
	/* The registers that every kernel and event can sample. */
	u64 sampled_registers;
	/* NULL if we cannot unwind its stacks. */
	const struct calling_convention *convention;
	/* What its 32-bit programs are, if it is not that itself. */
	const struct arch *narrow;
	/* See syscalls.h. Both are NULL if we do not know its calls. */
	const char *syscall_names;
	const struct constant *open_flags;
};

extern const struct arch arch_x86_64, arch_i386, arch_arm64, arch_arm, arch_powerpc, arch_riscv,
	arch_s390;

/* An architecture that we do not know, or a NULL name, gets a descriptor with no registers. */
const struct arch *arch_find(const char *machine);
const struct arch *arch_host(void);

/* "unknown" if the architecture has none of that number. */
const char *arch_register_name(const struct arch *arch, unsigned int number);
/* The bits that a register has in a mask, by its name in any letter case; 0 if there is none. */
u64 arch_register_mask(const struct arch *arch, const char *name);
