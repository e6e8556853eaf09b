/* Where a sampled load or store found its data: the word of PERF_SAMPLE_DATA_SRC, decoded. */
#pragma once

#include "util/base/output.h"
#include "util/event/abi.h"

#define CACHE_LINE_SIZE 64

/* Each holds the values of the PERF_MEM_* constants named beside it. */
struct data_source {
	u8 operation; /* OP */
	u16 level; /* LVL */
	u8 level_number; /* LVLNUM, which supersedes `level` where a PMU gives it */
	bool remote;
	u8 hops; /* HOPS */
	u8 snoop; /* SNOOP */
	u8 snoop_extra; /* SNOOPX */
	u8 lock; /* LOCK */
	u8 tlb; /* TLB */
	u8 blocked; /* BLK */
};

struct data_source data_source_decode(u64 word);

/* Each names one aspect, such as "L3 miss" or "HitM", or says "N/A". */
void data_source_print_level(struct output *out, const struct data_source *source);
void data_source_print_snoop(struct output *out, const struct data_source *source);
void data_source_print_tlb(struct output *out, const struct data_source *source);
void data_source_print_lock(struct output *out, const struct data_source *source);
void data_source_print_blocked(struct output *out, const struct data_source *source);

/* All of them: "|OP LOAD|LVL L1 hit|SNP None|...". */
void data_source_print(struct output *out, const struct data_source *source);
