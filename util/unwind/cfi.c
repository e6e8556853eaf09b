#include "util/unwind/cfi.h"

#include <dwarf.h>

#include "util/base/memory.h"

static struct expression keep_expression(struct arena *arena, const Dwarf_Op *source, size_t count)
{
	struct operation *operations = arena_alloc(arena, count * sizeof(*operations));

	for (size_t i = 0; i < count; i++)
		operations[i] =
			(struct operation){ source[i].atom, source[i].number, source[i].number2 };
	return (struct expression){ operations, count };
}

static bool fits_offset(u64 number)
{
	return (s64)number == (s32)number;
}

static bool read_base(Dwarf_Frame *row, struct arena *arena, struct frame_rule *rule)
{
	Dwarf_Op *operations;
	size_t count;

	if (dwarf_frame_cfa(row, &operations, &count) || !count)
		return false;
	if (count == 1 && operations->atom == DW_OP_bregx &&
	    operations->number < MAX_FRAME_REGISTERS && fits_offset(operations->number2)) {
		rule->base_register = operations->number;
		rule->base_offset = (s32)operations->number2;
	} else {
		rule->base_expression = keep_expression(arena, operations, count);
	}
	return true;
}

enum fate {
	FATE_UNCHANGED,
	FATE_UNDEFINED,
	FATE_RECOVERED,
};

static enum fate read_register(Dwarf_Frame *row, u8 number, struct arena *arena,
			       struct register_rule *rule)
{
	Dwarf_Op room[3], *operations = NULL;
	size_t count = 0;

	if (dwarf_frame_register(row, number, room, &operations, &count))
		return FATE_UNCHANGED;
	if (!count)
		return operations ? FATE_UNDEFINED : FATE_UNCHANGED;

	bool is_offset = operations[0].atom == DW_OP_call_frame_cfa &&
			 (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst &&
					 fits_offset(operations[1].number)));

	*rule = (struct register_rule){ .number = number };
	if (!is_offset)
		rule->expression = keep_expression(arena, operations, count);
	else if (count == 2)
		rule->offset = (s32)operations[1].number;
	return FATE_RECOVERED;
}

/* libdw spells this out in every row, and the walk does it unasked. */
static bool sets_stack_pointer_to_base(const struct calling_convention *convention,
				       const struct register_rule *rule)
{
	const struct operation *operations = rule->expression.operations;

	return rule->number == convention->stack_pointer && rule->expression.count == 2 &&
	       operations[0].code == DW_OP_call_frame_cfa &&
	       operations[1].code == DW_OP_stack_value;
}

static const struct register_rule *find_saved(const struct frame_rule *rule, u8 number)
{
	for (u8 i = 0; i < rule->register_count; i++)
		if (rule->registers[i].number == number && !rule->registers[i].expression.count)
			return &rule->registers[i];
	return NULL;
}

static void find_frame_record(const struct calling_convention *convention, struct frame_rule *rule)
{
	const struct register_rule *pointer = find_saved(rule, convention->frame_pointer);
	const struct register_rule *address = find_saved(rule, rule->return_register);

	if (!pointer || !address || rule->base_expression.count ||
	    address->offset != (s64)pointer->offset + convention->word_size)
		return;
	/*
	 * On x86 any function may push its frame pointer first, only to use it for something else.
	 */
	rule->has_frame_record =
		convention->link_register || (rule->base_register == convention->frame_pointer &&
					      (s64)rule->base_offset + pointer->offset == 0);
	rule->record_offset = pointer->offset;
}

const struct frame_rule *cfi_find_rule(Dwarf_CFI *cfi, u64 address,
				       const struct calling_convention *convention,
				       struct arena *arena)
{
	struct register_rule registers[MAX_FRAME_REGISTERS];
	struct frame_rule rule = { .kind = RULE_STEP };
	AUTO_FREE Dwarf_Frame *row = NULL;

	if (dwarf_cfi_addrframe(cfi, address, &row))
		return NULL;

	int return_register = dwarf_frame_info(row, NULL, NULL, &rule.is_signal_frame);

	if (return_register < 0 || return_register > convention->program_counter ||
	    !read_base(row, arena, &rule))
		return NULL;
	rule.return_register = return_register;
	for (u8 number = 0; number <= convention->program_counter; number++) {
		struct register_rule *next = &registers[rule.register_count];
		enum fate fate = read_register(row, number, arena, next);

		/* libdw also calls a register undefined that the code has left alone. */
		if (fate == FATE_UNDEFINED && number == return_register)
			rule.kind = RULE_OUTERMOST;
		rule.register_count +=
			fate == FATE_RECOVERED && !sets_stack_pointer_to_base(convention, next);
	}
	rule.registers = arena_copy(arena, registers, rule.register_count * sizeof(*registers));
	find_frame_record(convention, &rule);
	return arena_copy(arena, &rule, sizeof(rule));
}
