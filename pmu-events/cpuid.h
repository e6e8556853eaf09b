/*
 * The string by which the vendors' tables know a CPU: "GenuineIntel-6-3A-9" (family, and model and
 * stepping in hexadecimal), Arm's MIDR "0x00000000410fd0c0", or POWER's PVR "0x004b0201".
 */
#pragma once

#include "util/base/types.h"

/* $PERF_CPUID, or NULL if that is unset or empty. */
const char *cpuid_override(void);
/* The override, or that of CPU number `cpu`; "" if it cannot be told. The caller frees it. */
char *cpuid_read(int cpu);

/*
 * `pattern` is as in a map file: a regular expression, which may leave out the stepping, or a
 * MIDR, which later revisions of the same part match too.
 */
bool cpuid_matches(const char *pattern, const char *cpuid);
/* A pattern that is malformed matches nothing. */
bool cpuid_is_pattern(const char *pattern);
