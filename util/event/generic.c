#include "util/event/generic.h"

#define HARDWARE(id) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##id
#define SOFTWARE(id) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##id

const struct generic_event generic_events[] = {
	{ "cpu-cycles", "cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", HARDWARE(INSTRUCTIONS) },
	{ "cache-references", HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", HARDWARE(CACHE_MISSES) },
	{ "branch-instructions", "branches", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", SOFTWARE(CPU_CLOCK) },
	{ "task-clock", SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "minor-faults", SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", SOFTWARE(EMULATION_FAULTS) },
	{ "dummy", SOFTWARE(DUMMY) },
	{ "bpf-output", SOFTWARE(BPF_OUTPUT) },
	{ "cgroup-switches", SOFTWARE(CGROUP_SWITCHES) },
	{ "duration_time", SOFTWARE(DUMMY), .tool = TOOL_DURATION_TIME },
	{ "user_time", SOFTWARE(DUMMY), .tool = TOOL_USER_TIME },
	{ "system_time", SOFTWARE(DUMMY), .tool = TOOL_SYSTEM_TIME },
	{ 0 },
};

const struct generic_event *generic_event_find(const char *name)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (!strcasecmp(name, event->name) ||
		    (event->alias && !strcasecmp(name, event->alias)))
			return event;
	}
	return NULL;
}

#define MOST_SPELLINGS 5
typedef const char *const spellings[MOST_SPELLINGS];

/* Each table is in the order of the kernel's numbers, and has the usual spelling first. */
static spellings caches[PERF_COUNT_HW_CACHE_MAX] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
/* The second spelling is the plural. */
static spellings operations[PERF_COUNT_HW_CACHE_OP_MAX] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};
static spellings results[PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

static u64 cache_config(u64 cache, u64 operation, u64 result)
{
	return cache | operation << 8 | result << 16;
}

static bool cache_has_operation(u64 cache, u64 operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* Steps over a spelling and the dash that joins it to the next, and gives its row; or -1. */
static int take_spelling(const char **text, spellings *table, int rows)
{
	for (int row = 0; row < rows; row++) {
		for (int i = 0; i < MOST_SPELLINGS && table[row][i]; i++) {
			size_t length = strlen(table[row][i]);

			if (strncasecmp(*text, table[row][i], length))
				continue;

			const char *rest = *text + length;

			if (!*rest || (*rest == '-' && rest[1])) {
				*text = *rest ? rest + 1 : rest;
				return row;
			}
		}
	}
	return -1;
}

bool cache_event_parse(const char *name, u64 *config)
{
	int cache = take_spelling(&name, caches, ARRAY_SIZE(caches));
	int operation = take_spelling(&name, operations, ARRAY_SIZE(operations));
	int result = take_spelling(&name, results, ARRAY_SIZE(results));

	if (operation < 0)
		operation = take_spelling(&name, operations, ARRAY_SIZE(operations));
	if (cache < 0 || *name || !cache_has_operation(cache, MAX(operation, 0)))
		return false;
	*config = cache_config(cache, MAX(operation, 0), MAX(result, 0));
	return true;
}

char *cache_event_name(u64 config)
{
	u64 cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;

	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(operations) ||
	    result >= ARRAY_SIZE(results) || !cache_has_operation(cache, operation))
		return NULL;
	if (result == PERF_COUNT_HW_CACHE_RESULT_MISS)
		return xasprintf("%s-%s-misses", caches[cache][0], operations[operation][0]);
	return xasprintf("%s-%s", caches[cache][0], operations[operation][1]);
}

u64 cache_event_config(unsigned int index)
{
	unsigned int pair = index / ARRAY_SIZE(results);

	return cache_config(pair / ARRAY_SIZE(operations), pair % ARRAY_SIZE(operations),
			    index % ARRAY_SIZE(results));
}
