/* The vendors' events, as names of the PMUs that can count them. The kernel's names come first. */
#pragma once

#include "pmu-events/vendor.h"
#include "util/event/alias.h"

/* The CPU whose model decides which events the PMU has. */
int vendor_cpu_of(const struct pmu *pmu);
bool vendor_event_fits(const struct vendor_event *event, const struct pmu *pmu);

/* As alias_find() and alias_list(). These are what makes `vendor` read its sources. */
struct alias *vendor_alias_find(struct vendor *vendor, const struct pmu *pmu, const char *name);
void vendor_alias_list(struct vendor *vendor, const struct pmu *pmu, struct string_list *names);

/* Why a name that no PMU has cannot be counted, if it is a vendor's; or NULL. */
struct error *vendor_alias_refusal(struct vendor *vendor, const char *name) MUST_CHECK;
