/* The commands of upstream perf that this one lacks, and what to use instead. */
#pragma once

#include "util/base/error.h"

/* NULL unless `name` is one of them. */
struct error *refuse_missing_command(const char *name) MUST_CHECK;
