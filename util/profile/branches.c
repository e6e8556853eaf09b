#include "util/profile/branches.h"

static bool has_name(struct machine *machine, struct thread *thread, u64 address)
{
	frame_id id = machine_frame_anywhere(machine, thread, address);
	struct frame frame = frame_at(machine_stacks(machine), id);

	return frame_symbol(&frame);
}

void branch_profile_add_rows(struct branch_profile *branches,
			     const struct resolved_sample *resolved)
{
	const struct tally once = { .period = 1, .samples = 1 };
	const struct sample *sample = resolved->sample;
	struct machine *machine = branches->profile->session->machine;
	struct thread *thread = resolved->thread;

	for (u32 i = 0; i < sample->branches.count; i++) {
		struct branch branch = branch_stack_at(&sample->branches, i);

		if (branches->named_only && !(has_name(machine, thread, branch.from) &&
					      has_name(machine, thread, branch.to)))
			continue;
		profile_add_to_total(branches->profile, sample->event, once);
		if (resolved->filtered)
			continue;

		struct observation seen = { resolved, &branch,
					    machine_frame_anywhere(machine, thread, branch.to),
					    STACK_EMPTY };

		profile_count(branches->profile, &seen, once);
		branch_statistics_add(&branches->statistics, &branch);
	}
}
