#include "arch/syscall-tables.h"

static const char *const names[ARCH_MAX_REGISTERS] = {
	/* clang-format off */
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9",
	"x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19",
	"x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29",
	"lr", "sp", "pc",
	[46] = "vg",
	/* clang-format on */
};

static const struct calling_convention convention = {
	.word_size = 8,
	.perf_numbers =
		(const u8[]){ 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
			      17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
	.program_counter = 32,
	.stack_pointer = 31,
	.frame_pointer = 29,
	.link_register = 30,
	/* Linux gives out larger addresses only to a program that asks for them. */
	.address_mask = BIT(48) - 1,
};

const struct arch arch_arm64 = {
	.name = "arm64",
	.machines = { "aarch64*", "arm64" },
	.register_names = names,
	/* Without vg, which exists only with SVE. */
	.sampled_registers = BIT(33) - 1,
	.convention = &convention,
	.narrow = &arch_arm,
	.syscall_names = syscall_names_arm64,
	.open_flags = open_flags_arm,
};
