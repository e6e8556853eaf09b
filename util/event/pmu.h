/* The kernel's performance monitoring units, as sysfs describes them. */
#pragma once

#include "util/base/id-set.h"
#include "util/base/text.h"
#include "util/event/abi.h"

/* A PMU owns its name and CPUs. */
struct pmu {
	char *name;
	/* The type of its events' attributes. */
	u32 type;
	/* Whether it counts what a CPU executes, and so serves the generic hardware events. */
	bool is_core;
	/* Whether it is one of several core PMUs, each for one kind of core. */
	bool has_siblings;
	/* The only CPUs that its events may be opened on. Empty if any will do. */
	struct id_set cpus;
};

/* A vector, sorted by name. A zeroed list is empty. */
struct pmu_list {
	struct pmu *items;
	size_t count;
	size_t capacity;
};

/* Every PMU. A machine without sysfs has none. */
void pmu_list_read(struct pmu_list *list);
/* The core PMUs of a CPU with several kinds of core, the fastest first. Others give none. */
void pmu_list_read_hybrid(struct pmu_list *list);
void pmu_list_release(struct pmu_list *list);

/* By its name or a glob, in any letter case; "uncore_" and a number at the end may be left off. */
bool pmu_matches(const struct pmu *pmu, const char *pattern);
bool pmu_name_matches(const char *name, const char *pattern);

/* Whether this machine has hardware counters at all. */
bool pmu_core_exists(void);

/* Appends the sorted names in one of a PMU's folders: "caps", "format" or "events". */
void pmu_list_files(const struct pmu *pmu, const char *folder, struct string_list *names);
/* The trimmed text of such a file, which the caller frees; or NULL. */
char *pmu_read_file(const struct pmu *pmu, const char *folder, const char *name);

/* The kinds of core of Intel's hybrid CPUs. */
#define HYBRID_PMU_COUNT 3
extern const char *const hybrid_pmu_names[HYBRID_PMU_COUNT];

/* An event that the kernel maps to whatever the CPU has, such as cycles or a cache's misses. */
static inline bool attr_is_generic_hardware(const struct event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}
