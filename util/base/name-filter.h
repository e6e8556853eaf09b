/* Globs joined by !, & and |, with brackets: "tcp_* & !(*_init | *_exit)". */
#pragma once

#include "util/base/error.h"

/* A glob holds if it matches `name` or `alias`, which may be NULL. */
struct error *name_filter_test(const char *filter, const char *name, const char *alias,
			       bool *passes) MUST_CHECK;
