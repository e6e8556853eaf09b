/*
 * What perf knows of each architecture. The descriptor is chosen at run time, so a recording from
 * any machine reads on any other. Descriptors are constant and live for ever.
 */
#pragma once

#include "arch/convention.h"

/* As many as a mask in an attribute has bits. */
#define ARCH_MAX_REGISTERS 64

struct arch {
	const char *name;
	/* Shell patterns for what uname -m and recordings call it, up to a NULL. */
	const char *machines[4];
	/* Its EM_* in ELF. */
	u16 elf_machine;
	/* Its programs all have 32-bit words. */
	bool is_narrow;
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

	/* A watchpoint stops before the access, and not after it. */
	bool watchpoints_stop_early;
	/* Its memory samples say that a peer's cache served a load, and never say HITM. */
	bool reports_peer_loads;
};

extern const struct arch arch_x86_64, arch_i386, arch_arm64, arch_arm, arch_powerpc, arch_riscv,
	arch_s390;

/* An architecture that we do not know, or a NULL name, gets a descriptor with no registers. */
const struct arch *arch_find(const char *machine);
const struct arch *arch_of_elf(u16 machine);
const struct arch *arch_host(void);
/* A recording that does not name its machine is taken to be from this one. */
const struct arch *arch_of_recording(const char *machine);

/* "unknown" if the architecture has none of that number. */
const char *arch_register_name(const struct arch *arch, unsigned int number);
/* The bits that a register has in a mask, by its name in any letter case; 0 if there is none. */
u64 arch_register_mask(const struct arch *arch, const char *name);
