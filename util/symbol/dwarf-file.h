/* Opens the DWARF of one ELF file, with the file that dwz has moved a part of it to. */
#pragma once

#include <elfutils/libdwfl.h>

#include "util/symbol/object-files.h"

struct dwarf_file {
	/* NULL if it cannot be read. */
	Dwarf *dwarf;
	/* The caller's, which must outlive this. */
	const struct elf_file *file;
	/* Whether to say nothing, or nothing more, of what is wrong with it. */
	bool quiet;

	Elf *reopened;
	/* Relocates a kernel module, and owns its `dwarf`. */
	Dwfl *linker;
	struct elf_file *shared_file;
	Dwarf *shared;
	/* Stands in for dwz's file wherever we have opened none. */
	Elf *blank_file;
	Dwarf *blank;
};

bool holds_dwarf(const struct elf_file *file);
/* Where a file really lies, which is what its links to others start from. The caller frees it. */
char *real_folder_of(const struct elf_file *file);

/* Set `file` and `quiet` first. Release it even if it could not be read. */
void dwarf_file_open(struct dwarf_file *opened, const struct search_places *places);
void dwarf_file_release(struct dwarf_file *opened);

/*
 * Keeps libdw from seeking dwz's file for a part of this DWARF, such as a .dwo file. It would open
 * whatever the link names, check no build-id, and wait for ever on a FIFO.
 */
void dwarf_file_confine(const struct dwarf_file *opened, Dwarf *part);

/* Warns that details are missing, the first time. Frees the cause. */
void dwarf_file_warn(struct dwarf_file *opened, struct error *cause);
/* The same, when libdw has failed. */
void dwarf_file_warn_of_damage(struct dwarf_file *opened);
