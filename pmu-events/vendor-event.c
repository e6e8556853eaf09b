#include "pmu-events/vendor-event.h"

#include <ctype.h>

/* The first topic that has a part of the name wins. A part starts a word, unless it has a '*'. */
static const struct {
	const char *topic;
	const char *const *parts;
} topics[] = {
#define TOPIC(topic, ...)                    \
	{                                    \
		topic, (const char *const[]) \
		{                            \
			__VA_ARGS__, NULL    \
		}                            \
	}
	TOPIC("virtual memory", "*tlb", "page_walk", "ept.", "erat", "derat", "ierat", "*slb",
	      "pteg", "tablewalk"),
	TOPIC("floating point", "fp_", "fpu", "flop", "simd", "sse", "avx", "x87", "mmx", "vsu",
	      "ase_", "sve_"),
	TOPIC("pipeline", "cycle_activity", "load_hit_pre", "ld_blocks"),
	TOPIC("frontend", "frontend", "icache", "idq", "dsb", "decode", "baclears", "fetch_stall",
	      "op_cache", "pm_ic_", "inst_from"),
	TOPIC("memory", "mem_trans", "misalign", "unaligned", "memory", "mem_access", "tx_", "hle_",
	      "rtm_", "dram", "bus_", "lmem", "rmem", "dmem"),
	TOPIC("cache", "cache", "l1", "l2", "l3", "llc", "longest_lat", "offcore", "ocr.", "mem_",
	      "prefetch", "snoop", "sq_misc", "data_from"),
#undef TOPIC
};

static const struct {
	const char *name;
	const char *terms;
} fixed_events[] = {
	{ "inst_retired.any", "event=0xc0" },
	{ "cpu_clk_unhalted.thread", "event=0x3c" },
	{ "cpu_clk_unhalted.core", "event=0x3c" },
	{ "cpu_clk_unhalted.thread_any", "event=0x3c,any=0x1" },
	{ "cpu_clk_unhalted.ref", "event=0x0,umask=0x3" },
	{ "cpu_clk_unhalted.ref_tsc", "event=0x0,umask=0x3" },
};

char *vendor_lower_case(struct arena *strings, const char *text)
{
	char *copy = arena_strdup(strings, text);

	for (char *at = copy; *at; at++)
		*at = tolower((u8)*at);
	return copy;
}

static bool has_part(const char *name, const char *part)
{
	if (*part == '*')
		return strstr(name, part + 1);
	for (const char *at = name; (at = strstr(at, part)); at++) {
		if (at == name || !isalpha((u8)at[-1]))
			return true;
	}
	return false;
}

const char *vendor_topic_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(topics); i++) {
		for (const char *const *part = topics[i].parts; *part; part++) {
			if (has_part(name, *part))
				return topics[i].topic;
		}
	}
	return "pipeline";
}

const char *vendor_fixed_terms(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(fixed_events); i++) {
		if (!strcmp(name, fixed_events[i].name))
			return fixed_events[i].terms;
	}
	return NULL;
}
