/*
 * Counting for `record -s` apart from sampling. A thread that ends writes its READ into the ring of
 * each counter that it inherited, from whichever CPU it is on. Rings take one writer at a time: if
 * their own CPU writes just then, the kernel overwrites a record or stalls, and counts no loss.
 * So a twin does the counting, into a ring of its own, where a lock of the kernel's orders the
 * writes.
 */
#pragma once

#include "util/capture/counters.h"

/* What `counter_options.twins` should be. */
bool twins_suit(const struct event_list *events, const struct scope *scope);
/* It depends on the form that the event is opened in. */
bool event_can_have_twins(const struct event *event);
/* Opens one beside each counter of such events, and adds its id to the event's. */
struct error *twins_open(struct counter_set *set) MUST_CHECK;
/* The READs that found no room in their rings. */
u64 twins_count_lost(const struct counter_set *set);
