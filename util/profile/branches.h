/* The ways to profile samples that carry the processor's last taken branches. */
#pragma once

#include "util/profile/branch-kinds.h"
#include "util/profile/profile.h"

enum branch_view {
	BRANCHES_IGNORED,
	/* Each branch counts once, at its target, whatever its sample's period. */
	BRANCHES_AS_ROWS,
};

/* Start it with the first two fields. */
struct branch_profile {
	struct profile *profile;
	/* Pass over a branch unless both its ends have names. */
	bool named_only;
	struct branch_statistics statistics;
};

/* Filters choose samples, by where they were taken. Give it the filtered ones too. */
void branch_profile_add_rows(struct branch_profile *branches,
			     const struct resolved_sample *resolved);
