/* The answer of `perf stat --compare`, in the printer's layout. */
#pragma once

#include "ui/stdio/counts.h"
#include "util/analysis/contest.h"

void print_contest(const struct count_printer *printer, const struct contest *contest);
