#include "util/data/data-source.h"

#define NOT_AVAILABLE "N/A"
#define LEVEL_NUMBER_NONE 0xf
#define SNOOP_BITS 5

static u64 bits(u64 word, unsigned int first, unsigned int width)
{
	return word >> first & (BIT(width) - 1);
}

struct data_source data_source_decode(u64 word)
{
	return (struct data_source){
		.operation = bits(word, 0, 5),
		.level = bits(word, 5, 14),
		.snoop = bits(word, 19, SNOOP_BITS),
		.lock = bits(word, 24, 2),
		.tlb = bits(word, 26, 7),
		.level_number = bits(word, 33, 4),
		.remote = bits(word, 37, 1),
		.snoop_extra = bits(word, 38, 2),
		.blocked = bits(word, 40, 3),
		.hops = bits(word, 43, 3),
	};
}

/* `names` go by bit, and end with NULL. A bit that is named "" is left out. */
static bool print_flags(struct output *out, u32 flags, const char *const *names)
{
	bool any = false;

	for (; *names; names++, flags >>= 1) {
		if (!(flags & 1) || !**names)
			continue;
		output_string(out, any ? " or " : "");
		output_string(out, *names);
		any = true;
	}
	if (!any)
		output_string(out, NOT_AVAILABLE);
	return any;
}

static void print_outcome(struct output *out, bool hit, bool miss)
{
	output_string(out, hit ? " hit" : miss ? " miss" : "");
}

static void print_operation(struct output *out, const struct data_source *source)
{
	static const char *const names[] = { "", "LOAD", "STORE", "PFETCH", "EXEC", NULL };

	print_flags(out, source->operation, names);
}

static void print_numbered_level(struct output *out, const struct data_source *source)
{
	static const char *const hops[8] = {
		NULL, "core, same node ", "node, same socket ", "socket, same board ", "board ",
	};
	static const char *const levels[16] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM",
	};

	if (source->remote)
		output_string(out, "Remote ");
	if (hops[source->hops])
		output_string(out, hops[source->hops]);
	output_string(out, levels[source->level_number]);
}

void data_source_print_level(struct output *out, const struct data_source *source)
{
	static const char *const names[] = {
		"",
		"",
		"",
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};

	if (source->level_number && source->level_number != LEVEL_NUMBER_NONE)
		print_numbered_level(out, source);
	else if (!print_flags(out, source->level, names))
		return;
	print_outcome(out, source->level & PERF_MEM_LVL_HIT, source->level & PERF_MEM_LVL_MISS);
}

void data_source_print_snoop(struct output *out, const struct data_source *source)
{
	static const char *const names[] = {
		"", "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL
	};

	print_flags(out, source->snoop | source->snoop_extra << SNOOP_BITS, names);
}

void data_source_print_tlb(struct output *out, const struct data_source *source)
{
	static const char *const names[] = { "", "", "", "L1", "L2", "Walker", "Fault", NULL };

	print_flags(out, source->tlb, names);
	print_outcome(out, source->tlb & PERF_MEM_TLB_HIT, source->tlb & PERF_MEM_TLB_MISS);
}

void data_source_print_lock(struct output *out, const struct data_source *source)
{
	if (source->lock & PERF_MEM_LOCK_NA)
		output_string(out, NOT_AVAILABLE);
	else
		output_string(out, source->lock & PERF_MEM_LOCK_LOCKED ? "Yes" : "No");
}

void data_source_print_blocked(struct output *out, const struct data_source *source)
{
	static const char *const names[] = { "", "Data", "Addr", NULL };

	print_flags(out, source->blocked, names);
}

void data_source_print(struct output *out, const struct data_source *source)
{
	static const struct {
		const char *label;
		void (*print)(struct output *out, const struct data_source *source);
	} aspects[] = {
		{ "|OP ", print_operation },	      { "|LVL ", data_source_print_level },
		{ "|SNP ", data_source_print_snoop }, { "|TLB ", data_source_print_tlb },
		{ "|LCK ", data_source_print_lock },  { "|BLK  ", data_source_print_blocked },
	};

	for (size_t i = 0; i < ARRAY_SIZE(aspects); i++) {
		output_string(out, aspects[i].label);
		aspects[i].print(out, source);
	}
}
