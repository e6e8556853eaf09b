/*
 * Counting for `record -s` apart from sampling. A thread that ends writes its READ into the ring of
 * each counter that it inherited, from whichever CPU it is on. Rings take one writer at a time: if
 * their own CPU writes just then, the kernel overwrites a record or stalls, and counts no loss.
 * So a twin does the counting, into a ring of its own, where a lock of the kernel's orders the
 * writes.
 */
#pragma once

#include "util/capture/counters.h"

/* Marks the events that get twins. Call it before they are opened. */
void twins_plan(struct event_list *events, const struct scope *scope);
/* Opens one beside each counter of those events, and adds its id to the event's. */
struct error *twins_open(struct counter_set *set) MUST_CHECK;
