/* The table of functions that Go's runtime needs for its tracebacks, and so outlives stripping. */
#pragma once

#include "util/symbol/elf-file.h"
#include "util/symbol/symbol-table.h"

/*
 * Adds the functions of a program that Go 1.18 or later built, by ELF address; for another file,
 * nothing. Names stay in the file. It fails if the table is damaged, having added what came before.
 */
struct error *go_functions_read(const struct elf_file *file, struct symbol_table *table) MUST_CHECK;
