#include "util/symbol/elf-symbols.h"

#include <limits.h>

#define VERSION_HIDDEN 0x8000

/* Where a section's symbols go. One that is not in memory has a size of 0. */
struct placement {
	u64 start;
	u64 size;
	bool is_code;
};

typedef VECTOR(struct placement) placement_vector;

static Elf_Data *read_strings(const struct elf_file *file, size_t section)
{
	Elf_Data *strings = elf_getdata(elf_getscn(file->elf, section), NULL);

	if (!strings || !strings->d_buf || !strings->d_size)
		return NULL;
	return ((const char *)strings->d_buf)[strings->d_size - 1] ? NULL : strings;
}

bool elf_symbols_open(const struct elf_file *file, Elf_Scn *section, struct elf_symbols *symbols)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return false;
	symbols->symbols = elf_getdata(section, NULL);
	symbols->names = read_strings(file, header.sh_link);
	return symbols->names && symbols->symbols && symbols->symbols->d_type == ELF_T_SYM;
}

const char *elf_symbols_get(const struct elf_symbols *symbols, u64 index, GElf_Sym *symbol)
{
	if (index > INT_MAX || !gelf_getsym(symbols->symbols, (int)index, symbol))
		return NULL;
	if (symbol->st_name >= symbols->names->d_size)
		return "";
	return (const char *)symbols->names->d_buf + symbol->st_name;
}

/* The kernel loads a module's code sections one after another, and .init ones elsewhere. */
static void place_in_module(struct placement *placement, const struct elf_section *section,
			    u64 *module_size)
{
	u64 alignment = MAX(section->header.sh_addralign, 1);

	if (!placement->is_code || text_after(section->name, ".init")) {
		placement->size = 0;
		return;
	}
	placement->start = ALIGN_UP(*module_size, alignment);
	*module_size = placement->start + placement->size;
}

static void place_sections(const struct elf_file *file, placement_vector *placements)
{
	u64 module_size = 0;

	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		const GElf_Shdr *header = &section.header;
		struct placement *placement = vector_slot(placements, elf_ndxscn(section.handle));

		if (!(header->sh_flags & SHF_ALLOC) || header->sh_flags & SHF_TLS)
			continue;
		*placement = (struct placement){ header->sh_addr, header->sh_size,
						 header->sh_flags & SHF_EXECINSTR };
		if (file->header.e_type == ET_REL)
			place_in_module(placement, &section, &module_size);
	}
}

size_t elf_module_section_at(const struct elf_file *file, u64 distance, u64 *offset)
{
	AUTO_VECTOR placement_vector placements = { 0 };

	place_sections(file, &placements);
	vector_for_each (placement, &placements) {
		*offset = distance - placement->start;
		if (*offset < placement->size)
			return placement - placements.items;
	}
	return 0;
}

static bool is_function(const GElf_Sym *symbol)
{
	return GELF_ST_TYPE(symbol->st_info) == STT_FUNC ||
	       GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}

static bool is_worth_showing(const GElf_Sym *symbol, const char *name, bool in_code)
{
	if (GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE)
		return *name &&
		       (is_function(symbol) || GELF_ST_TYPE(symbol->st_info) == STT_OBJECT);
	/* Hand-written assembly often gives its functions no type. */
	return *name && in_code && !is_mapping_symbol(name) && !text_after(name, ".L");
}

/* A .dynsym has a table of versions beside it; a .symtab writes "name@OLD" and "name@@NEW". */
static bool is_old_version(Elf_Data *versions, int index, const char *name)
{
	GElf_Versym version;

	if (versions)
		return gelf_getversym(versions, index, &version) && version & VERSION_HIDDEN;

	const char *suffix = strchr(name, '@');

	return suffix && suffix[1] != '@';
}

static enum symbol_rank rank_of(const GElf_Sym *symbol, Elf_Data *versions, int index,
				const char *name)
{
	if (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE)
		return RANK_LABEL;
	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
		return RANK_LOCAL;
	if (is_old_version(versions, index, name))
		return RANK_OLD_VERSION;
	return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? RANK_WEAK : RANK_GLOBAL;
}

static u64 start_of(const struct elf_file *file, const GElf_Sym *symbol,
		    const struct placement *section)
{
	u64 start = symbol->st_value;

	/* The lowest bit marks Thumb code. */
	if (file->header.e_machine == EM_ARM && is_function(symbol))
		start &= ~1ULL;
	return file->header.e_type == ET_REL ? section->start + start : start;
}

static void add_symbols(const struct elf_file *file, const struct elf_symbols *symbols,
			Elf_Data *versions, struct symbol_table *table)
{
	AUTO_VECTOR placement_vector placements = { 0 };
	const char *name;
	GElf_Sym symbol;

	place_sections(file, &placements);
	for (int i = 0; (name = elf_symbols_get(symbols, i, &symbol)); i++) {
		if (symbol.st_shndx >= MIN(placements.count, SHN_LORESERVE))
			continue;

		const struct placement *section = &placements.items[symbol.st_shndx];
		u64 start = start_of(file, &symbol, section), offset = start - section->start;

		if (offset >= section->size || !is_worth_showing(&symbol, name, section->is_code))
			continue;

		u64 size = symbol.st_size ? symbol.st_size : section->size - offset;

		symbol_table_add(table, (struct symbol_entry){
						.symbol = { start, size, name },
						.rank = rank_of(&symbol, versions, i, name),
						.unsized = !symbol.st_size,
					});
	}
}

static bool open_by_type(const struct elf_file *file, u32 type, struct elf_symbols *symbols)
{
	struct elf_section section;

	return elf_file_section_of_type(file, type, &section) &&
	       elf_symbols_open(file, section.handle, symbols);
}

void elf_symbols_read(const struct elf_file *file, struct symbol_table *table)
{
	struct elf_symbols symbols;
	struct elf_section versions;

	if (open_by_type(file, SHT_SYMTAB, &symbols)) {
		add_symbols(file, &symbols, NULL, table);
	} else if (open_by_type(file, SHT_DYNSYM, &symbols)) {
		bool versioned = elf_file_section_of_type(file, SHT_GNU_versym, &versions);

		add_symbols(file, &symbols, versioned ? elf_getdata(versions.handle, NULL) : NULL,
			    table);
	}
}
