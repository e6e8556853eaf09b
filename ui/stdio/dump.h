/* The raw dump of -D: each record's bytes, and then its fields. */
#pragma once

#include "util/base/output.h"
#include "util/machine/session.h"

/* Runs the session, and dumps every record of it. */
struct error *dump_session(struct output *out, struct session *session) MUST_CHECK;

/* The two halves of that, for a consumer that has more to say of each record. */
void dump_record(struct output *out, const struct session *session, const struct record *record);
void dump_sample_place(struct output *out, const struct session *session,
		       const struct resolved_sample *sample);
