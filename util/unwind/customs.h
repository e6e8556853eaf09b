/* Frame rules for code that has no call frame information, from what such code customarily does. */
#pragma once

#include "util/base/arena.h"
#include "util/base/cursor.h"
#include "util/unwind/rule.h"

/* Those of one calling convention. */
struct customs {
	const struct calling_convention *convention;
	struct frame_rule unknown;
	struct frame_rule outermost;
	/* Nothing has been pushed since the call, as in a PLT stub. */
	struct frame_rule at_entry;
	/* The link register still holds the way back, but the stack pointer may have moved. */
	struct frame_rule in_leaf;
	/* Only the frame pointer has been pushed. */
	struct frame_rule after_push;
	/* The frame pointer points at a frame record. */
	struct frame_rule with_frame_record;
	/* The same, in a run time that ends its chains with a null. */
	struct frame_rule in_terminated_chain;
	/* The way back from a signal handler on arm64 and i386, and i386's without SA_SIGINFO. */
	struct frame_rule signal_return;
	struct frame_rule old_signal_return;
};

void customs_init(struct customs *customs, const struct calling_convention *convention,
		  struct arena *arena);

/* Where to read what some code does. */
struct code_place {
	struct cursor file;
	u64 position;
	/* Of its function, or U64_MAX if that is not known. */
	u64 function_start;
	bool is_return;
};

/* The rule that the instructions themselves show, or NULL. */
const struct frame_rule *customs_read_code(const struct customs *customs,
					   const struct code_place *place);
/* The rule for `code` if it starts with the kernel's way back from a signal handler, or NULL. */
const struct frame_rule *customs_find_signal_return(const struct customs *customs,
						    struct cursor code);
