/* The DWARF expressions of PLT stubs, signal frames, realigned stacks and hand-written code. */
#pragma once

#include "util/unwind/state.h"

struct evaluation {
	const struct registers *registers;
	const struct stack_copy *stack;
	/* For DW_OP_call_frame_cfa. */
	u64 base;
};

enum outcome {
	/* It is malformed, or needs a register or memory that we lack. */
	OUTCOME_UNKNOWN,
	OUTCOME_ADDRESS,
	OUTCOME_VALUE,
};

/* There are no jumps in what it understands, so it always ends. */
enum outcome expression_evaluate(struct expression expression, const struct evaluation *inputs,
				 u64 *result);
