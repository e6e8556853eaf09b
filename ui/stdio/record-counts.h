/* The tally of a recording's records as text: what --stats prints, and -D ends with. */
#pragma once

#include "util/profile/record-counts.h"

/* `skip_empty` leaves out the events that have no samples. */
void record_counts_print(struct output *out, const struct record_counts *counts,
			 const struct event_list *events, bool skip_empty);
