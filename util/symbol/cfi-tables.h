/*
 * An ELF file's call frame information, if it is safe to give to libdw. That makes a row as wide
 * as the highest register named, so one damaged byte can have it fill gigabytes; and it reads past
 * the end of an entry that is too short for its addresses.
 */
#pragma once

#include <elfutils/libdw.h>

#include "util/base/error.h"

/* `*table` is NULL if there is none, or after an error. End it with dwarf_cfi_end(). */
struct error *cfi_open_eh_frame(Elf *elf, Dwarf_CFI **table) MUST_CHECK;
/* The same, but the table belongs to `dwarf`, which may be NULL. */
struct error *cfi_open_debug_frame(Dwarf *dwarf, Dwarf_CFI **table) MUST_CHECK;
