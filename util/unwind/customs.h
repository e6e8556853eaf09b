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
	/* Only the frame pointer has. */
	struct frame_rule after_push;
	/* The frame pointer points at a frame record. */
	struct frame_rule with_frame_record;
	/* The same, in a run time that ends its chains with a null. */
	struct frame_rule in_terminated_chain;
	/* arm64's way back from a signal handler. */
	struct frame_rule signal_return;
};

void customs_init(struct customs *customs, const struct calling_convention *convention,
		  struct arena *arena);

/* The rule at `offset` into a function, if its code shows that it keeps a frame record; or NULL. */
const struct frame_rule *customs_read_function(const struct customs *customs, struct cursor code,
					       u64 offset, bool is_return);
/* Whether `code` starts with the kernel's way back from a signal handler. */
bool customs_is_signal_return(const struct customs *customs, struct cursor code);
