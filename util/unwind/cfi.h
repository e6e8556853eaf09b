/* Frame rules from call frame information, as libdw reads it. */
#pragma once

#include <elfutils/libdw.h>

#include "util/base/arena.h"
#include "util/unwind/rule.h"

/* The rule at an ELF address, kept in `arena`; or NULL if `cfi`, which may be NULL, has none. */
const struct frame_rule *cfi_find_rule(Dwarf_CFI *cfi, u64 address,
				       const struct calling_convention *convention,
				       struct arena *arena);
