/* Attributes as files store them: of any size, and in either byte order. */
#pragma once

#include "util/base/cursor.h"
#include "util/event/event.h"

/* Takes `size` bytes. What they lack is zero, and what we do not know is skipped. */
struct event_attr attr_read(struct cursor *in, u64 size);
/* The size that the attribute at the cursor gives for itself. */
u32 attr_peek_size(const struct cursor *in);
/* The size to store these events' attributes at: no larger than they need, for older readers. */
u32 attr_stored_size(const struct event_list *events);
