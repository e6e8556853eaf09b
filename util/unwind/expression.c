#include "util/unwind/expression.h"

#include <dwarf.h>

#define MAX_DEPTH 16
#define WORD_BITS 64

/* Like a cursor's, its failure is sticky. */
struct operands {
	u64 values[MAX_DEPTH];
	u32 depth;
	bool failed;
};

static void push(struct operands *operands, u64 value)
{
	operands->failed |= operands->depth == MAX_DEPTH;
	if (!operands->failed)
		operands->values[operands->depth++] = value;
}

static u64 peek(struct operands *operands, u64 below)
{
	operands->failed |= below >= operands->depth;
	return operands->failed ? 0 : operands->values[operands->depth - 1 - below];
}

static u64 pop(struct operands *operands)
{
	u64 value = peek(operands, 0);

	operands->depth -= !operands->failed;
	return value;
}

static u64 combine(struct operands *operands, u8 code)
{
	u64 right = pop(operands), left = pop(operands);

	switch (code) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_shl:
		return right < WORD_BITS ? left << right : 0;
	case DW_OP_shr:
		return right < WORD_BITS ? left >> right : 0;
	case DW_OP_eq:
		return left == right;
	case DW_OP_ne:
		return left != right;
	case DW_OP_lt:
		return (s64)left < (s64)right;
	case DW_OP_le:
		return (s64)left <= (s64)right;
	case DW_OP_gt:
		return (s64)left > (s64)right;
	case DW_OP_ge:
		return (s64)left >= (s64)right;
	default:
		operands->failed = true;
		return 0;
	}
}

static u64 read_register(struct operands *operands, const struct evaluation *inputs, u64 number)
{
	u64 value = 0;

	operands->failed |= !registers_get(inputs->registers, number, &value);
	return value;
}

static u64 read_memory(struct operands *operands, const struct evaluation *inputs, u64 address)
{
	u64 value;

	operands->failed |= !stack_copy_read(inputs->stack, address, &value);
	return value;
}

/* Takes the operation's operands, and gives what it leaves on top. */
static u64 operate(struct operands *operands, const struct operation *operation,
		   const struct evaluation *inputs)
{
	switch (operation->code) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return operation->code - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_consts:
		return operation->first;
	case DW_OP_reg0 ... DW_OP_reg31:
		return read_register(operands, inputs, operation->code - DW_OP_reg0);
	case DW_OP_regx:
		return read_register(operands, inputs, operation->first);
	case DW_OP_breg0 ... DW_OP_breg31:
		return read_register(operands, inputs, operation->code - DW_OP_breg0) +
		       operation->first;
	case DW_OP_bregx:
		return read_register(operands, inputs, operation->first) + operation->second;
	case DW_OP_call_frame_cfa:
		return inputs->base;
	case DW_OP_deref:
		return read_memory(operands, inputs, pop(operands));
	case DW_OP_plus_uconst:
		return pop(operands) + operation->first;
	case DW_OP_neg:
		return -pop(operands);
	case DW_OP_not:
		return ~pop(operands);
	case DW_OP_dup:
		return peek(operands, 0);
	case DW_OP_over:
		return peek(operands, 1);
	case DW_OP_pick:
		return peek(operands, operation->first);
	case DW_OP_drop:
		pop(operands);
		return pop(operands);
	case DW_OP_stack_value:
		return pop(operands);
	default:
		return combine(operands, operation->code);
	}
}

static bool gives_value(u8 code)
{
	return code == DW_OP_stack_value || code == DW_OP_regx ||
	       (code >= DW_OP_reg0 && code <= DW_OP_reg31);
}

enum outcome expression_evaluate(struct expression expression, const struct evaluation *inputs,
				 u64 *result)
{
	struct operands operands = { 0 };

	for (u32 i = 0; i < expression.count; i++)
		push(&operands, operate(&operands, &expression.operations[i], inputs));
	*result = pop(&operands);
	if (operands.failed)
		return OUTCOME_UNKNOWN;
	if (inputs->stack->word_size < sizeof(u64))
		*result &= UINT32_MAX;
	return gives_value(expression.operations[expression.count - 1].code) ? OUTCOME_VALUE
									     : OUTCOME_ADDRESS;
}
