/* The browser of `perf c2c report`: the contended lines, with the answer for the selected one. */
#pragma once

#include "ui/stdio/sharing.h"
#include "ui/tui/view.h"

void browse_sharing(struct tui *tui, const struct sharing_report *report);
