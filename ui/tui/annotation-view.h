/* One function's instructions in the browser. It follows a live profile. */
#pragma once

#include "ui/tui/view.h"
#include "util/profile/annotation.h"

/* Takes over the annotation, and counts it from `profile`. Starts at its hottest instruction. */
enum reaction browse_annotation(struct tui *tui, struct annotator *annotator,
				const struct profile *profile, struct annotation *annotation);
