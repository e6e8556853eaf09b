/*
 * What CPU makers have named: the JSON tables, and behind them libpfm4. Nothing is read or loaded
 * until it is asked for, and then only once. Results last as long as the `struct vendor`.
 *
 * Each question is about a CPU, by number, since an Arm machine's cores may differ. 0 will do for
 * any other machine.
 */
#pragma once

#include "pmu-events/tables.h"

/* A zeroed one has read nothing yet. */
struct vendor {
	VECTOR(struct vendor_model *) models;
	/* By CPU number. */
	VECTOR(struct vendor_model *) model_of_cpu;
	/* A message for each thing that was found broken, and left out. */
	struct string_list problems;
	size_t problems_told;
};

typedef VECTOR(const struct vendor_event *) vendor_matches;

const char *vendor_cpuid(struct vendor *vendor, int cpu);
/* The JSON tables alone, which have the metrics. They may be empty. */
const struct vendor_tables *vendor_tables(struct vendor *vendor, int cpu);

/* Appends the events of that name, in any letter case: one for each kind of PMU that has it. */
void vendor_find(struct vendor *vendor, int cpu, const char *name, vendor_matches *matches);
/* Appends every event that vendor_find() can give. */
void vendor_list(struct vendor *vendor, int cpu, vendor_matches *matches);

/* Prints the problems that have come up since the last call. Nothing else here prints. */
void vendor_warn(struct vendor *vendor);
void vendor_release(struct vendor *vendor);
