/* What one event's words mean on this machine. */
#pragma once

#include "util/event/event.h"
#include "util/event/pmu.h"
#include "util/event/syntax.h"

/* Keeps what it has had to look up, which for generic events is next to nothing. */
struct resolver {
	/* Borrowed, and the only member that must be set. */
	struct vendor *vendor;
	struct pmu_list pmus;
	struct tracefs *tracefs;
};

/*
 * Appends the event, or one for each tracepoint or PMU that it fits, with terms applied. A suffix
 * that turns out to be modifiers is moved there, for the caller to apply.
 */
struct error *resolve_event(struct resolver *resolver, struct event_syntax *syntax,
			    struct event_list *events) MUST_CHECK;
void resolver_release(struct resolver *resolver);
