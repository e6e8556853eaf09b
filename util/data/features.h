/* What a recording says of itself and its machine: the header's features, decoded. */
#pragma once

#include "util/base/arena.h"
#include "util/base/text.h"
#include "util/data/record.h"

/* Whatever was not recorded is zero or NULL. */
struct features {
	/* A bit for each feature that is present. */
	u64 present;
	const char *hostname;
	const char *os_release;
	const char *perf_version;
	/* As uname -m prints it. */
	const char *arch;
	VECTOR(struct build_id_record) build_ids;
	/* The times of the first and last sample. */
	u64 first_sample_time;
	u64 last_sample_time;
	struct tracing_data *tracing_data;
	/* Holds the strings. */
	struct arena arena;
};

void features_release(struct features *features);

/* Takes in one feature's bytes; an unknown one is skipped. Names and groups go onto `events`. */
struct error *features_decode(struct features *features, u32 feature, struct cursor *in,
			      struct event_list *events) MUST_CHECK;
