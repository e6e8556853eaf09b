/*
 * A sample's last branches as a call chain. Newest first, each branch is two frames: its target
 * and its source. A loop is there once, however often it ran. Then come the callers that are older
 * than every branch.
 */
#pragma once

#include "util/machine/machine.h"

/* How one branch of a chain went, added up over the times that it was taken. */
struct branch_counts {
	u32 taken;
	u32 predicted;
	u32 mispredicted;
	u32 aborted;
	u64 cycles;
	/* For the newest branch of a loop: the runs of the loop, and all their iterations. */
	u32 loops;
	u32 iterations;
	u64 loop_cycles;
};

void branch_counts_add(struct branch_counts *sum, const struct branch_counts *more);

struct folded_branch {
	struct branch branch;
	struct branch_counts counts;
};

/* It serves one sample after another. A zeroed one is ready. */
struct branch_chain {
	VECTOR(struct folded_branch) branches;
};

/* Leaves the branches in `chain`. A sample without any gets its plain stack. */
stack_id branch_chain_resolve(struct branch_chain *chain, struct machine *machine,
			      struct thread *thread, const struct sample *sample);
void branch_chain_release(struct branch_chain *chain);
