/* The core events that libpfm4 knows. It has only those of the architecture it was built for. */
#pragma once

#include "pmu-events/vendor-event.h"
#include "util/base/error.h"

/* Appends the CPU's events, if there are any. Their strings are kept in `strings`. */
struct error *pfm_read_events(const char *cpuid, vendor_event_vector *events, struct arena *strings)
	MUST_CHECK;
