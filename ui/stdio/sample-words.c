#include "ui/stdio/sample-words.h"

/* The type proper is then in `new_type`. */
#define BRANCH_TYPE_EXTENDED 15

const char *branch_type_name(const struct branch *branch)
{
	static const char *const types[BRANCH_TYPE_EXTENDED] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const extended[] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};

	if (branch->type < BRANCH_TYPE_EXTENDED)
		return types[branch->type];
	return branch->new_type < ARRAY_SIZE(extended) ? extended[branch->new_type] : "";
}

void page_size_print(struct output *out, u64 size)
{
	const char *unit = "BKMG";

	if (!size) {
		output_string(out, "N/A");
		return;
	}
	for (; size >= 1024 && unit[1]; size /= 1024)
		unit++;
	output_unsigned(out, size, 0);
	output_char(out, *unit);
}
