#include <elf.h>

#include "arch/arch.h"

static const char *const names[ARCH_MAX_REGISTERS] = {
	/* clang-format off */
	"pc", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1",
	"a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7",
	"s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11",
	"t3", "t4", "t5", "t6",
	/* clang-format on */
};

const struct arch arch_riscv = {
	.name = "riscv",
	.machines = { "riscv*" },
	.elf_machine = EM_RISCV,
	.register_names = names,
	.sampled_registers = BIT(32) - 1,
};
