#include "util/symbol/cfi-tables.h"

#include <dwarf.h>

#include "tests/support/bytes.h"
#include "tests/support/unit.h"
#include "util/base/file.h"
#include "util/symbol/jit-elf.h"

/*
 * A table of one function, whose two addresses take 4 bytes each. `body` follows its CIE pointer.
 */
static struct error *open_table(const u8 *body, size_t size)
{
	static const u8 common[] = { 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, DW_EH_PE_udata4 };
	AUTO(bytes_release) struct bytes table = { 0 };
	AUTO_CLOSE int fd = descriptor_over(NULL, 0);
	Dwarf_CFI *cfi;

	put_u32(&table, sizeof(common));
	put_bytes(&table, common, sizeof(common));
	put_u32(&table, sizeof(u32) + size);
	put_u32(&table, table.out.size);
	put_bytes(&table, body, size);

	struct jit_function function = {
		.entry.symbol = { 0, sizeof(common), "function" },
		.code = common,
		.eh_frame = cursor_over(table.out.bytes, table.out.size, 0, false),
	};

	assert_ok(jit_elf_write(fd, &(struct jit_dump){ .machine = EM_X86_64 }, &function));

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	struct error *error = cfi_open_eh_frame(elf, &cfi);

	assert_true(!error != !cfi);
	dwarf_cfi_end(cfi);
	elf_end(elf);
	return error;
}

#define ADDRESSES 0x80, 0, 0, 0, 8, 0, 0, 0
#define TWO_HUNDRED_MILLION 0x80, 0x84, 0xaf, 0x5f
#define OPEN(...) open_table((u8[]){ __VA_ARGS__ }, sizeof((u8[]){ __VA_ARGS__ }))

static void a_large_number_is_refused_only_as_a_register(void **state)
{
	assert_ok(OPEN(ADDRESSES, 0, DW_CFA_def_cfa_offset, TWO_HUNDRED_MILLION));
	assert_ok(OPEN(ADDRESSES, 5, DW_CFA_undefined, TWO_HUNDRED_MILLION));
	assert_ok(
		OPEN(ADDRESSES, 0, DW_CFA_expression, 6, 5, DW_CFA_undefined, TWO_HUNDRED_MILLION));
	assert_error(
		OPEN(ADDRESSES, 0, DW_CFA_offset | 6, 2, DW_CFA_undefined, TWO_HUNDRED_MILLION),
		".eh_frame is damaged");
}

static void a_wide_row_may_not_be_copied_often(void **state)
{
	/* Register 524,288. */
	assert_ok(OPEN(ADDRESSES, 0, DW_CFA_undefined, 0x80, 0x80, 0x20));
	assert_error(OPEN(ADDRESSES, 0, DW_CFA_undefined, 0x80, 0x80, 0x20, DW_CFA_remember_state),
		     "damaged");
}

static void an_entry_must_hold_its_addresses_and_their_sequel(void **state)
{
	assert_ok(OPEN(ADDRESSES, 0));
	assert_error(OPEN(ADDRESSES), "damaged");
	assert_error(OPEN(0x80, 0, 0, 0), "damaged");
}

RUN_TESTS(TEST(a_large_number_is_refused_only_as_a_register),
	  TEST(a_wide_row_may_not_be_copied_often),
	  TEST(an_entry_must_hold_its_addresses_and_their_sequel))
