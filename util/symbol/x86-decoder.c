#include "util/symbol/x86-decoder.h"

#include "util/base/output.h"
#include "util/base/text.h"

static void configure_formatter(struct x86_decoder *decoder, bool intel_syntax)
{
	const struct {
		ZydisFormatterProperty name;
		ZyanUPointer value;
	} properties[] = {
		{ ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false },
		{ ZYDIS_FORMATTER_PROP_FORCE_SIZE, intel_syntax },
		{ ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
	};

	decoder->zydis.ZydisFormatterInit(&decoder->formatter, intel_syntax
								       ? ZYDIS_FORMATTER_STYLE_INTEL
								       : ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++)
		decoder->zydis.ZydisFormatterSetProperty(&decoder->formatter, properties[i].name,
							 properties[i].value);
}

struct error *x86_decoder_init(struct x86_decoder *decoder, enum instruction_set set,
			       bool intel_syntax)
{
	AUTO_FREE char *file = xasprintf("libZydis.so.%d.%d", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
					 ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
	bool wide = set == SET_X86_64;

	TRY(library_load(file, LIBRARY_NAMES(ZYDIS_FUNCTIONS), &decoder->zydis));
	decoder->zydis.ZydisDecoderInit(
		&decoder->decoder, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
		wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	configure_formatter(decoder, intel_syntax);
	return NULL;
}

bool x86_decode(const struct x86_decoder *decoder, const u8 *bytes, size_t size,
		struct x86_instruction *decoded)
{
	return ZYAN_SUCCESS(decoder->zydis.ZydisDecoderDecodeFull(
		&decoder->decoder, bytes, size, &decoded->info, decoded->operands));
}

static enum flow flow_of(const ZydisDecodedInstruction *info)
{
	switch (info->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		/* These two end a transaction, and have no operand that says where to go. */
		return info->mnemonic == ZYDIS_MNEMONIC_XEND ||
				       info->mnemonic == ZYDIS_MNEMONIC_XABORT
			       ? FLOW_NEXT
			       : FLOW_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_RET:
		return FLOW_RETURN;
	default:
		return FLOW_NEXT;
	}
}

static void find_reference(const struct x86_decoder *decoder, const struct x86_instruction *decoded,
			   struct instruction *instruction)
{
	for (size_t i = 0; i < decoded->info.operand_count_visible; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];
		ZyanU64 target = 0;

		if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
			instruction->reference = REFERENCE_BRANCH;
		else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
			 operand->mem.base == ZYDIS_REGISTER_RIP)
			instruction->reference = REFERENCE_DATA;
		else
			continue;
		decoder->zydis.ZydisCalcAbsoluteAddress(&decoded->info, operand,
							instruction->address, &target);
		instruction->target = target;
	}
}

/* Where an instruction has two names, readers know the one that compilers and objdump write. */
static void print_mnemonic(struct output *out, const char *mnemonic, bool is_att)
{
	static const char *const stems[] = { "j", "set", "cmov" };
	static const char *const conditions[][2] = {
		{ "nbe", "a" }, { "nle", "g" }, { "nb", "ae" },
		{ "nl", "ge" }, { "nz", "ne" }, { "z", "e" },
	};
	static const char *const att_names[][2] = {
		{ "cbw", "cbtw" }, { "cwde", "cwtl" }, { "cdqe", "cltq" },
		{ "cwd", "cwtd" }, { "cdq", "cltd" },  { "cqo", "cqto" },
	};

	for (size_t i = 0; is_att && i < ARRAY_SIZE(att_names); i++)
		if (!strcmp(mnemonic, att_names[i][0]))
			mnemonic = att_names[i][1];
	for (size_t i = 0; i < ARRAY_SIZE(stems); i++) {
		const char *condition = text_after(mnemonic, stems[i]);

		for (size_t j = 0; condition && j < ARRAY_SIZE(conditions); j++) {
			if (!strcmp(condition, conditions[j][0])) {
				output_printf(out, "%s%s", stems[i], conditions[j][1]);
				return;
			}
		}
	}
	output_string(out, mnemonic);
}

static char size_suffix(unsigned int bits)
{
	return (char)(bits == 8 ? 'b' : bits == 16 ? 'w' : bits == 32 ? 'l' : 'q');
}

static bool has_register_operand(const struct x86_instruction *decoded)
{
	for (size_t i = 0; i < decoded->info.operand_count_visible; i++)
		if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
			return true;
	return false;
}

/* Zydis gives a size to every instruction that touches memory; gas, only where it is in doubt. */
static void print_att_mnemonic(struct output *out, const struct x86_decoder *decoder,
			       const struct x86_instruction *decoded, const char *sized)
{
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	const char *plain = decoder->zydis.ZydisMnemonicGetString(mnemonic);
	ZydisInstructionCategory category = decoded->info.meta.category;
	bool size_is_implied =
		category == ZYDIS_CATEGORY_SETCC || flow_of(&decoded->info) ||
		(has_register_operand(decoded) && category != ZYDIS_CATEGORY_CONVERT &&
		 category != ZYDIS_CATEGORY_SHIFT && category != ZYDIS_CATEGORY_X87_ALU);

	if (mnemonic == ZYDIS_MNEMONIC_MOVZX || mnemonic == ZYDIS_MNEMONIC_MOVSX ||
	    mnemonic == ZYDIS_MNEMONIC_MOVSXD)
		output_printf(out, "%.4s%c%c", plain, size_suffix(decoded->operands[1].size),
			      size_suffix(decoded->operands[0].size));
	else
		print_mnemonic(out, size_is_implied ? plain : sized, true);
}

static void print_tokens(const struct x86_decoder *decoder, const struct x86_instruction *decoded,
			 ZydisFormatterTokenConst *token, struct output *mnemonic,
			 struct output *operands)
{
	bool is_att = decoder->formatter.style == ZYDIS_FORMATTER_STYLE_ATT;
	struct output *out = mnemonic;

	do {
		ZydisTokenType type;
		ZyanConstCharPointer text;

		decoder->zydis.ZydisFormatterTokenGetValue(token, &type, &text);
		if (type == ZYDIS_TOKEN_MNEMONIC && is_att)
			print_att_mnemonic(out, decoder, decoded, text);
		else if (type == ZYDIS_TOKEN_MNEMONIC)
			print_mnemonic(out, text, false);
		else if (type != ZYDIS_TOKEN_WHITESPACE || out == mnemonic ||
			 (out->size && !is_att && out->bytes[out->size - 1] != ','))
			output_string(out, text);
		if (type == ZYDIS_TOKEN_MNEMONIC)
			out = operands;
	} while (ZYAN_SUCCESS(decoder->zydis.ZydisFormatterTokenNext(&token)));
}

void x86_describe(const struct x86_decoder *decoder, const struct x86_instruction *decoded,
		  struct instruction *instruction, struct arena *arena)
{
	AUTO(output_release) struct output mnemonic = { 0 };
	AUTO(output_release) struct output operands = { 0 };
	ZydisFormatterTokenConst *token;
	char buffer[512];

	instruction->size = decoded->info.length;
	instruction->flow = flow_of(&decoded->info);
	find_reference(decoder, decoded, instruction);
	if (ZYAN_SUCCESS(decoder->zydis.ZydisFormatterTokenizeInstruction(
		    &decoder->formatter, &decoded->info, decoded->operands,
		    decoded->info.operand_count_visible, buffer, sizeof(buffer),
		    instruction->address, &token, NULL)))
		print_tokens(decoder, decoded, token, &mnemonic, &operands);
	if (instruction->reference == REFERENCE_BRANCH)
		output_clear(&operands);

	/* Only later versions of Zydis mark an indirect branch. */
	const char *text = output_text(&operands);
	bool needs_star = decoder->formatter.style == ZYDIS_FORMATTER_STYLE_ATT && *text &&
			  *text != '*' &&
			  (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_CALL);
	AUTO_FREE char *marked = xasprintf("%s%s", needs_star ? "*" : "", text);

	instruction->mnemonic = arena_string(arena, output_text(&mnemonic), mnemonic.size);
	instruction->operands = arena_string(arena, marked, strlen(marked));
}
