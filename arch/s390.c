#include <elf.h>

#include "arch/arch.h"

static const char *const names[ARCH_MAX_REGISTERS] = {
	/* clang-format off */
	"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7",
	"R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
	"FP0", "FP1", "FP2", "FP3", "FP4", "FP5", "FP6", "FP7",
	"FP8", "FP9", "FP10", "FP11", "FP12", "FP13", "FP14", "FP15",
	"MASK", "PC",
	/* clang-format on */
};

const struct arch arch_s390 = {
	.name = "s390",
	.machines = { "s390*" },
	.elf_machine = EM_S390,
	.register_names = names,
	.sampled_registers = BIT(34) - 1,
};
