#include "util/unwind/unwind.h"

#include <linux/perf_event.h>

#include "util/unwind/expression.h"

struct walk {
	const struct unwind_input *input;
	/* Of the frame in hand, which is the last in the chain. */
	struct registers registers;
	const struct frame_rule *rule;
	bool is_return;
	u64_vector *chain;
	/* The count that the chain must stay within. */
	size_t room;
};

static bool find_base(const struct walk *walk, u64 *base)
{
	const struct frame_rule *rule = walk->rule;

	if (unlikely(rule->base_expression.count)) {
		struct evaluation inputs = { &walk->registers, &walk->input->stack, 0 };

		return expression_evaluate(rule->base_expression, &inputs, base) != OUTCOME_UNKNOWN;
	}
	if (likely(registers_get(&walk->registers, rule->base_register, base))) {
		*base += rule->base_offset;
		return true;
	}
	if (!rule->has_frame_record ||
	    !registers_get(&walk->registers, walk->input->convention->frame_pointer, base))
		return false;
	*base -= rule->record_offset;
	return true;
}

static bool recover(const struct walk *walk, const struct register_rule *rule, u64 base, u64 *value)
{
	const struct stack_copy *stack = &walk->input->stack;
	u64 address = base + rule->offset;

	if (unlikely(rule->expression.count)) {
		struct evaluation inputs = { &walk->registers, stack, base };
		enum outcome outcome = expression_evaluate(rule->expression, &inputs, value);

		if (outcome != OUTCOME_ADDRESS)
			return outcome == OUTCOME_VALUE;
		address = *value;
	}
	if (likely(stack_copy_read(stack, address, value)))
		return true;
	/* An epilogue's rules still name the slots that it has popped, just below the stack. */
	return stack->address - address <= MAX_FRAME_REGISTERS * sizeof(u64) &&
	       rule->number != walk->rule->return_register &&
	       registers_get(&walk->registers, rule->number, value);
}

/* Gives the walk the caller's registers, and returns whether they say where it goes on. */
static bool restore_registers(struct walk *walk, u64 base, u64 *address)
{
	const struct calling_convention *convention = walk->input->convention;
	const struct frame_rule *rule = walk->rule;
	struct registers *registers = &walk->registers;
	u64 values[MAX_FRAME_REGISTERS], recovered = 0;

	for (u8 i = 0; i < rule->register_count; i++)
		if (recover(walk, &rule->registers[i], base, &values[i]))
			recovered |= BIT(i);
	registers_set(registers, convention->stack_pointer, base);
	registers->known &= ~BIT(convention->program_counter);
	if (rule->loses_stack_pointer)
		registers->known &= ~BIT(convention->stack_pointer);
	for (u8 i = 0; i < rule->register_count; i++) {
		if (recovered & BIT(i))
			registers_set(registers, rule->registers[i].number, values[i]);
		else
			registers->known &= ~BIT(rule->registers[i].number);
	}
	if (!registers_get(registers, rule->return_register, address))
		return false;
	*address &= convention->address_mask;
	/* The call overwrote it, so a caller that did not save its own has no way back. */
	if (convention->link_register && !rule->is_signal_frame)
		registers->known &= ~BIT(convention->link_register);
	registers_set(registers, convention->program_counter, *address);
	return true;
}

/* Makes `address` the frame in hand, unless it is no code or the chain is full. */
static bool enter(struct walk *walk, u64 address, bool is_return)
{
	const struct frame_rule *rule =
		walk->input->find_rule(walk->input->context, address, is_return);

	if (!rule || walk->chain->count + 2 > walk->room)
		return false;
	/* A handler returns to the first instruction of the trampoline, which never called it. */
	if (!is_return || rule->is_signal_frame)
		vector_push(walk->chain, PERF_CONTEXT_USER);
	vector_push(walk->chain, address);
	walk->rule = rule;
	walk->is_return = is_return;
	return true;
}

/*
 * Where the kernel's walk has the return address of the frame record at `record`; or 0 if it did
 * not come that way. We retrace the walk through our copy, checking each address that it took.
 */
static u32 find_in_kernel_walk(const struct unwind_input *input, u64 record)
{
	const struct calling_convention *convention = input->convention;
	u64 pointer, address;

	if (!registers_get(&input->registers, convention->frame_pointer, &pointer))
		return 0;
	for (u32 index = 1; index < input->kernel_walk.count; index++) {
		if (pointer == record)
			return index;
		if (!stack_copy_read(&input->stack, pointer + convention->word_size, &address) ||
		    (address & convention->address_mask) != words_at(input->kernel_walk, index) ||
		    !stack_copy_read(&input->stack, pointer, &pointer))
			break;
	}
	return 0;
}

/* Beyond our copy, the kernel's next address is the caller only while each frame keeps a record. */
static bool follow_kernel_walk(struct walk *walk, u64 record)
{
	const struct unwind_input *input = walk->input;
	u32 index = find_in_kernel_walk(input, record);

	if (!index)
		return false;
	for (; index < input->kernel_walk.count; index++) {
		if (!walk->rule->has_frame_record ||
		    !enter(walk, words_at(input->kernel_walk, index), true))
			return false;
		if (walk->rule->kind == RULE_OUTERMOST)
			return true;
	}
	return walk->rule->ends_at_null && !input->kernel_walk_is_full;
}

/* Callers lie higher on the stack; a base that does not is the fruit of a wrong register. */
static bool is_plausible(const struct walk *walk, u64 base)
{
	const struct calling_convention *convention = walk->input->convention;
	u64 stack_pointer = 0;

	registers_get(&walk->registers, convention->stack_pointer, &stack_pointer);
	if (walk->rule->is_signal_frame || walk->rule->ends_at_null)
		return true;
	/* A leaf may hold its return address in a register, as vfork() does even on x86. */
	return base > stack_pointer || (base == stack_pointer && !walk->is_return);
}

static bool walk_to_end(struct walk *walk)
{
	u64 base, address;

	while (walk->rule->kind == RULE_STEP && find_base(walk, &base)) {
		const struct frame_rule *rule = walk->rule;
		u64 record = base + rule->record_offset;

		if (rule->ends_at_null && !record)
			return true;
		if (!is_plausible(walk, base))
			return false;
		if (!restore_registers(walk, base, &address))
			return rule->has_frame_record && follow_kernel_walk(walk, record);
		if (!enter(walk, address, !rule->is_signal_frame))
			return false;
	}
	return walk->rule->kind == RULE_OUTERMOST;
}

bool unwind(const struct unwind_input *input, size_t limit, u64_vector *chain)
{
	struct walk walk = {
		.input = input,
		.registers = input->registers,
		.chain = chain,
		.room = chain->count + limit - 1,
	};
	u64 leaf = input->registers.values[input->convention->program_counter];

	if (!enter(&walk, leaf, false)) {
		vector_push(chain, PERF_CONTEXT_USER);
		vector_push(chain, leaf);
	} else if (walk_to_end(&walk)) {
		return true;
	}
	vector_push(chain, PERF_CONTEXT_USER);
	return false;
}
