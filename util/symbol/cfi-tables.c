#include "util/symbol/cfi-tables.h"

#include <dwarf.h>

#include "util/base/cursor.h"
#include "util/symbol/elf-file.h"

/* Registers in a row, times the copies of it that one function asks for. */
#define MOST_CELLS (1 << 20)
#define OPERAND_IN_OPCODE 0x3f

/*
 * r: a register that gets a rule; n: a number; b: a block; a: an address; a digit: so many bytes.
 */
static const char *const operands_of[OPERAND_IN_OPCODE + 1] = {
	[DW_CFA_nop] = "",
	[DW_CFA_set_loc] = "a",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended] = "r",
	[DW_CFA_undefined] = "r",
	[DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rn",
	[DW_CFA_remember_state] = "",
	[DW_CFA_restore_state] = "",
	[DW_CFA_def_cfa] = "nn",
	[DW_CFA_def_cfa_register] = "n",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "nn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "rn",
	[DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
	[DW_CFA_MIPS_advance_loc8] = "8",
	[DW_CFA_GNU_window_save] = "",
	[DW_CFA_GNU_args_size] = "n",
	[DW_CFA_GNU_negative_offset_extended] = "rn",
};

/* What it takes to step through the entries that share one CIE, and what they ask for. */
struct scan {
	u8 word_size;
	u8 address_encoding;
	bool has_sized_augmentation;
	size_t augmentation_size;
	u64 highest_register;
	u64 copies;
};

/* LEB128. As in libdw, one that is too long ends after ten bytes. */
static u64 read_number(struct cursor *in)
{
	u64 value = 0;

	for (int shift = 0; shift < 64; shift += 7) {
		u8 byte = cursor_u8(in);

		value |= (u64)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	return U64_MAX;
}

static void skip_address(struct cursor *in, const struct scan *scan, u8 encoding)
{
	u8 form = encoding & (DW_EH_PE_signed - 1);

	if (form == DW_EH_PE_uleb128)
		read_number(in);
	else
		cursor_skip(in, form == DW_EH_PE_absptr ? scan->word_size : BIT(form - 1));
}

static void take_operand(struct cursor *in, struct scan *scan, char kind)
{
	if (kind == 'r') {
		u64 number = read_number(in);

		scan->highest_register = MAX(scan->highest_register, number);
	} else if (kind == 'n') {
		read_number(in);
	} else if (kind == 'b') {
		cursor_skip(in, read_number(in));
	} else if (kind == 'a') {
		skip_address(in, scan, scan->address_encoding);
	} else {
		cursor_skip(in, kind - '0');
	}
}

static bool program_is_safe(struct cursor in, struct scan *scan)
{
	while (cursor_remaining(&in)) {
		u8 code = cursor_u8(&in), family = code & ~OPERAND_IN_OPCODE;
		const char *operands = !family			 ? operands_of[code]
				       : family == DW_CFA_offset ? "n"
								 : "";

		/* libdw goes no further either. */
		if (!operands)
			break;
		scan->copies += code == DW_CFA_remember_state;
		while (*operands)
			take_operand(&in, scan, *operands++);
	}
	return scan->highest_register < MOST_CELLS / scan->copies;
}

static struct cursor cursor_between(const u8 *start, const u8 *end)
{
	return cursor_over(start, start < end ? end - start : 0, 0, false);
}

static bool common_entry_is_safe(const Dwarf_CIE *entry, u8 word_size, struct scan *scan)
{
	struct cursor in =
		cursor_between(entry->augmentation_data, entry->initial_instructions_end);

	*scan = (struct scan){ .word_size = word_size,
			       .augmentation_size = entry->fde_augmentation_data_size,
			       .highest_register = OPERAND_IN_OPCODE,
			       .copies = 1 };
	for (const char *letter = entry->augmentation; *letter && strchr("zSLRP", *letter);
	     letter++) {
		if (*letter == 'z')
			scan->has_sized_augmentation = true;
		else if (*letter == 'L')
			cursor_skip(&in, 1);
		else if (*letter == 'R')
			scan->address_encoding = cursor_u8(&in);
		else if (*letter == 'P')
			skip_address(&in, scan, cursor_u8(&in));
	}
	return !in.failed && program_is_safe(cursor_between(entry->initial_instructions,
							    entry->initial_instructions_end),
					     scan);
}

static bool function_entry_is_safe(const Dwarf_FDE *entry, struct scan scan)
{
	struct cursor in = cursor_between(entry->start, entry->end);

	skip_address(&in, &scan, scan.address_encoding);
	skip_address(&in, &scan, scan.address_encoding);
	cursor_skip(&in, scan.has_sized_augmentation ? read_number(&in) : scan.augmentation_size);
	return !in.failed && program_is_safe(in, &scan);
}

static bool table_is_safe(const u8 *identity, Elf_Data *data, bool is_eh_frame)
{
	u8 word_size = identity[EI_CLASS] == ELFCLASS32 ? sizeof(u32) : sizeof(u64);
	Dwarf_Off common_offset = U64_MAX, ignored;
	struct scan common = { 0 };

	for (Dwarf_Off offset = 0, next = 0; offset < data->d_size; offset = next) {
		Dwarf_CFI_Entry entry, its_common;

		if (dwarf_next_cfi(identity, data, is_eh_frame, offset, &next, &entry)) {
			if (next <= offset)
				break;
			continue;
		}
		if (dwarf_cfi_cie_p(&entry))
			continue;
		if (entry.fde.CIE_pointer != common_offset || !common.copies) {
			if (entry.fde.CIE_pointer >= data->d_size ||
			    dwarf_next_cfi(identity, data, is_eh_frame, entry.fde.CIE_pointer,
					   &ignored, &its_common) ||
			    !dwarf_cfi_cie_p(&its_common))
				continue;
			if (!common_entry_is_safe(&its_common.cie, word_size, &common))
				return false;
			common_offset = entry.fde.CIE_pointer;
		}
		if (!function_entry_is_safe(&entry.fde, common))
			return false;
	}
	return true;
}

static struct error *check_section(Elf *elf, const char *name)
{
	struct elf_section section;
	Elf_Data *data = elf_file_section_named(&(struct elf_file){ .elf = elf }, name, &section)
				 ? elf_getdata(section.handle, NULL)
				 : NULL;

	if (!data || !data->d_buf ||
	    table_is_safe((const u8 *)elf_getident(elf, NULL), data, !strcmp(name, ".eh_frame")))
		return NULL;
	return error_new("its %s is damaged", name);
}

struct error *cfi_open_eh_frame(Elf *elf, Dwarf_CFI **table)
{
	*table = NULL;
	TRY(check_section(elf, ".eh_frame"));
	*table = dwarf_getcfi_elf(elf);
	return NULL;
}

struct error *cfi_open_debug_frame(Dwarf *dwarf, Dwarf_CFI **table)
{
	*table = NULL;
	/* libdw has unpacked either by now. */
	TRY(check_section(dwarf_getelf(dwarf), ".debug_frame"));
	TRY(check_section(dwarf_getelf(dwarf), ".zdebug_frame"));
	*table = dwarf_getcfi(dwarf);
	return NULL;
}
