#include "util/symbol/dwarf-file.h"

#include <libgen.h>

#include "util/base/cursor.h"
#include "util/base/message.h"

#define SHARED_LINK ".gnu_debugaltlink"

void dwarf_file_warn(struct dwarf_file *opened, struct error *cause)
{
	if (!opened->quiet)
		message_warning("lines or inlined functions are missing for '%s': %s",
				opened->file->path, cause->message);
	opened->quiet = true;
	error_free(cause);
}

void dwarf_file_warn_of_damage(struct dwarf_file *opened)
{
	dwarf_file_warn(opened, error_new("its DWARF is damaged; rebuild or reinstall it"));
}

bool holds_dwarf(const struct elf_file *file)
{
	for (struct elf_section section = { 0 }; file && elf_file_next_section(file, &section);)
		if (text_ends_with(section.name, "debug_info") ||
		    text_ends_with(section.name, "debug_frame"))
			return true;
	return false;
}

/* A new descriptor for the same file, or -1 if it has been deleted or replaced since. */
static int reopen(const struct elf_file *file)
{
	struct stat status;
	int fd = -1;

	if (succeeded(file_open_regular(file->path, &fd, &status)) &&
	    !is_same_file(&status, &file->status))
		close_at(&fd);
	return fd;
}

/* libdw inflates every section that it knows, but passes over one that has no bytes. */
static Dwarf *begin_without_unused_sections(const struct elf_file *file, Elf *elf)
{
	static const char *const unused[] = { "debug_macro", "debug_macinfo", "debug_pubnames" };

	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		for (size_t i = 0; i < ARRAY_SIZE(unused); i++) {
			if (!text_ends_with(section.name, unused[i]))
				continue;
			section.header.sh_type = SHT_NOBITS;
			gelf_update_shdr(elf_getscn(elf, elf_ndxscn(section.handle)),
					 &section.header);
		}
	}
	return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

/* The least that libdw takes for a file with DWARF: one byte of .debug_info. */
static Elf *begin_blank_file(void)
{
	static const struct image {
		Elf32_Ehdr header;
		Elf32_Shdr sections[3];
		char names[sizeof("\0.debug_info")];
	} image = {
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32,
					 BYTE_ORDER == BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB,
					 EV_CURRENT },
			    .e_shoff = offsetof(struct image, sections),
			    .e_shnum = ARRAY_SIZE(image.sections),
			    .e_shstrndx = 1 },
		.sections[1] = { .sh_type = SHT_STRTAB,
				 .sh_offset = offsetof(struct image, names),
				 .sh_size = sizeof(image.names) },
		.sections[2] = { .sh_name = 1,
				 .sh_type = SHT_PROGBITS,
				 .sh_offset = offsetof(struct image, names),
				 .sh_size = 1 },
		.names = "\0.debug_info",
	};

	return elf_memory((char *)&image, sizeof(image));
}

void dwarf_file_confine(const struct dwarf_file *opened, Dwarf *part)
{
	dwarf_setalt(part, opened->blank);
}

char *real_folder_of(const struct elf_file *file)
{
	AUTO_FREE char *path = realpath(file->path, NULL);

	return xstrdup(path ? dirname(path) : ".");
}

static struct elf_file *find_shared_file(const struct elf_file *file, const char *name,
					 const struct build_id *id,
					 const struct search_places *places)
{
	AUTO_FREE char *folder = real_folder_of(file);
	AUTO_FREE char *path = *name == '/' ? xasprintf("%s%s", places->root, name)
					    : xasprintf("%s/%s", folder, name);

	return build_open(path, id) ?: build_open_installed_debug(places, id) ?: build_open_stored(places, id, "debug");
}

static void open_shared(struct dwarf_file *opened, const struct search_places *places)
{
	struct elf_section section;

	if (!elf_file_section_named(opened->file, SHARED_LINK, &section))
		return;

	struct cursor link = elf_section_bytes(opened->file, &section);
	const char *name = cursor_string(&link);
	struct build_id id = build_id_from(link.next, cursor_remaining(&link));

	if (id.size)
		opened->shared_file = find_shared_file(opened->file, name, &id, places);
	if (opened->shared_file)
		opened->shared = begin_without_unused_sections(opened->shared_file,
							       opened->shared_file->elf);
	if (opened->shared)
		dwarf_file_confine(opened, opened->shared);
	else
		dwarf_file_warn(opened, error_new("cannot read '%s', where dwz put a part of its "
						  "DWARF; install that file",
						  name));
}

static int find_no_other_file(Dwfl_Module *module, void **user_data, const char *name,
			      Dwarf_Addr base, const char *path, const char *link,
			      GElf_Word checksum, char **found_path)
{
	return -1;
}

/* A module is not linked yet, so its DWARF means nothing until it is relocated. */
static Dwarf *begin_relocated(struct dwarf_file *opened)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_no_other_file,
		.section_address = dwfl_offline_section_address,
	};
	size_t size = 0;
	const char *unpacked = opened->file->image ? elf_rawfile(opened->file->elf, &size) : NULL;
	int fd = unpacked ? descriptor_over(unpacked, size) : reopen(opened->file);
	Dwarf_Addr bias;

	opened->linker = fd < 0 ? NULL : dwfl_begin(&callbacks);

	/* It takes over the descriptor if it succeeds. */
	Dwfl_Module *module = dwfl_report_offline(opened->linker, "", opened->file->path, fd);

	if (!module)
		close_at(&fd);
	else
		dwfl_report_end(opened->linker, NULL, NULL);
	return dwfl_module_getdwarf(module, &bias);
}

/* libdw looks for .dwo files beside the binary only if it is given that with a descriptor. */
static Dwarf *begin_linked(struct dwarf_file *opened)
{
	AUTO_CLOSE int fd = reopen(opened->file);

	opened->reopened = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	return begin_without_unused_sections(opened->file, opened->reopened ? opened->reopened
									    : opened->file->elf);
}

/* libelf knows only zlib before version 0.189. */
static bool is_packed_beyond_zlib(const struct elf_file *file)
{
	struct elf_section section;
	GElf_Chdr packing;

	return elf_file_section_named(file, ".debug_info", &section) &&
	       gelf_getchdr(section.handle, &packing) && packing.ch_type != ELFCOMPRESS_ZLIB;
}

void dwarf_file_open(struct dwarf_file *opened, const struct search_places *places)
{
	opened->blank_file = begin_blank_file();
	opened->blank = dwarf_begin_elf(opened->blank_file, DWARF_C_READ, NULL);
	open_shared(opened, places);
	opened->dwarf = opened->file->header.e_type == ET_REL ? begin_relocated(opened)
							      : begin_linked(opened);
	if (!opened->dwarf && is_packed_beyond_zlib(opened->file))
		dwarf_file_warn(opened,
				error_new("this libelf cannot unpack its DWARF; run 'objcopy "
					  "--compress-debug-sections=zlib' on it"));
	else if (!opened->dwarf)
		dwarf_file_warn_of_damage(opened);
	else if (opened->shared)
		dwarf_setalt(opened->dwarf, opened->shared);
	else
		dwarf_file_confine(opened, opened->dwarf);
}

void dwarf_file_release(struct dwarf_file *opened)
{
	if (opened->linker)
		dwfl_end(opened->linker);
	else
		dwarf_end(opened->dwarf);
	elf_end(opened->reopened);
	dwarf_end(opened->shared);
	elf_file_free(opened->shared_file);
	dwarf_end(opened->blank);
	elf_end(opened->blank_file);
}
