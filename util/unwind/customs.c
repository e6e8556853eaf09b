#include "util/unwind/customs.h"

#include <endian.h>

#include "util/base/hash.h"

/* From the stack pointer to the saved x0 in arm64's signal frame: siginfo, then most of ucontext.
 */
#define ARM64_SIGNAL_REGISTERS 312
/* The same to i386's sigcontext, without and with SA_SIGINFO; and from there to eax and eip. */
#define I386_SIGNAL_CONTEXT 4
#define I386_SIGINFO_CONTEXT 160
#define I386_SAVED_AX 44
#define I386_SAVED_IP 56
#define X86_RET 0xc3
#define LONGEST_LOOK_AHEAD 4096

/* A step whose base is `words` above a register, with the frame pointer and the return address
 * below it. */
static struct frame_rule saved_below(const struct calling_convention *convention, u8 base_register,
				     int words, struct arena *arena)
{
	int word = convention->word_size;
	u8 return_register =
		convention->link_register ? convention->link_register : convention->program_counter;
	struct register_rule saved[] = {
		{ .number = return_register, .offset = -word },
		{ .number = convention->frame_pointer, .offset = -2 * word },
	};

	return (struct frame_rule){
		.kind = RULE_STEP,
		.base_register = base_register,
		.base_offset = words * word,
		.return_register = return_register,
		.register_count = words,
		.registers = arena_copy(arena, saved, sizeof(saved)),
	};
}

/* i386 saves its registers in the reverse of DWARF's order. */
static s32 place_in_signal_frame(const struct calling_convention *convention, u8 number)
{
	if (convention->link_register)
		return number * convention->word_size;
	return number == convention->program_counter
		       ? I386_SAVED_IP
		       : I386_SAVED_AX - number * convention->word_size;
}

static struct frame_rule signal_return(const struct calling_convention *convention, s32 distance,
				       struct arena *arena)
{
	u8 count = convention->program_counter + 1;
	struct register_rule *saved = arena_alloc(arena, count * sizeof(*saved));

	for (u8 number = 0; number < count; number++)
		saved[number] = (struct register_rule){
			.number = number, .offset = place_in_signal_frame(convention, number)
		};
	return (struct frame_rule){
		.kind = RULE_STEP,
		.base_register = convention->stack_pointer,
		.base_offset = distance,
		.return_register = convention->program_counter,
		.register_count = count,
		.registers = saved,
		.is_signal_frame = true,
	};
}

void customs_init(struct customs *customs, const struct calling_convention *convention,
		  struct arena *arena)
{
	struct frame_rule record = saved_below(convention, convention->frame_pointer, 2, arena);

	record.has_frame_record = true;
	record.record_offset = -record.base_offset;
	/* On arm64 the record may lie anywhere in its frame. */
	record.loses_stack_pointer = convention->link_register;
	*customs = (struct customs){
		.convention = convention,
		.outermost.kind = RULE_OUTERMOST,
		.at_entry = saved_below(convention, convention->stack_pointer,
					!convention->link_register, arena),
		.after_push = saved_below(convention, convention->stack_pointer, 2, arena),
		.with_frame_record = record,
		.in_terminated_chain = record,
		.signal_return = signal_return(convention,
					       convention->link_register ? ARM64_SIGNAL_REGISTERS
									 : I386_SIGINFO_CONTEXT,
					       arena),
		.old_signal_return = signal_return(convention, I386_SIGNAL_CONTEXT, arena),
	};
	customs->in_terminated_chain.ends_at_null = true;
	customs->in_leaf = customs->at_entry;
	customs->in_leaf.loses_stack_pointer = true;
}

/* Steps over `bytes` if they come next. */
static bool take(struct cursor *code, const char *bytes)
{
	size_t size = strlen(bytes);

	return cursor_remaining(code) >= size && !memcmp(code->next, bytes, size) &&
	       cursor_bytes(code, size);
}

static struct cursor code_from(const struct code_place *place, u64 position)
{
	struct cursor code = place->file;

	cursor_skip(&code, position);
	return code;
}

/* A function that opens by setting up its frame pointer keeps it until it returns. */
static const struct frame_rule *read_x86(const struct customs *customs,
					 const struct code_place *place)
{
	bool is_wide = customs->convention->word_size == sizeof(u64);
	struct cursor code = code_from(place, place->function_start);
	struct cursor here = code_from(place, place->position);

	/* endbr; push %bp; mov %sp, %bp */
	take(&code, is_wide ? "\xf3\x0f\x1e\xfa" : "\xf3\x0f\x1e\xfb");

	const u8 *push = code.next;

	if (!take(&code, is_wide ? "\x55\x48\x89\xe5" : "\x55\x89\xe5"))
		return NULL;
	if (place->is_return)
		return &customs->with_frame_record;
	if (here.next <= push)
		return &customs->at_entry;
	if (here.next < code.next)
		return &customs->after_push;
	return cursor_u8(&here) == X86_RET ? &customs->at_entry : &customs->with_frame_record;
}

/* The distance to the next instruction, in instructions. */
static s32 arm64_step(u32 instruction, bool takes_branch)
{
	bool compares = (instruction & 0xff000010) == 0x54000000 ||
			(instruction & 0x7e000000) == 0x34000000;

	if ((instruction & 0xfc000000) == 0x14000000) /* b */
		return (s32)(instruction << 6) >> 6;
	if (takes_branch && compares) /* b.cond, cbz, cbnz */
		return (s32)(instruction << 8) >> 13;
	if (takes_branch && (instruction & 0x7e000000) == 0x36000000) /* tbz, tbnz */
		return (s32)(instruction << 13) >> 18;
	return 1;
}

/* What is still to come on any one path tells whether the frame record has been made. */
static const struct frame_rule *read_arm64(const struct customs *customs,
					   const struct code_place *place)
{
	static const struct {
		u32 mask, bits;
		bool record_is_made;
	} signs[] = {
		{ 0xfe407fff, 0xa8007bfd, false }, /* stp x29, x30, [sp...] */
		{ 0xff8003ff, 0x910003fd, false }, /* add x29, sp, #n */
		{ 0xffffffff, 0xd65f03c0, false }, /* ret */
		{ 0xfe407fff, 0xa8407bfd, true }, /* ldp x29, x30, [sp...] */
		{ 0xfc000000, 0x94000000, true }, /* bl */
		{ 0xfffffc1f, 0xd63f0000, true }, /* blr */
	};
	u64 position = place->position;

	for (int count = 0; count < LONGEST_LOOK_AHEAD; count++) {
		struct cursor code = code_from(place, position);
		u32 instruction = le32toh(cursor_u32(&code));

		/* Nothing, or a jump through a register. */
		if (!instruction || (instruction & 0xfffffc1f) == 0xd61f0000)
			break;
		for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
			if ((instruction & signs[i].mask) == signs[i].bits)
				return signs[i].record_is_made ? &customs->with_frame_record
							       : &customs->in_leaf;
		/* One way at every fork could be a loop that never ends, so the choice varies. */
		position += arm64_step(instruction, hash_mix(0, count) & 1) * sizeof(instruction);
	}
	return NULL;
}

const struct frame_rule *customs_read_code(const struct customs *customs,
					   const struct code_place *place)
{
	if (!customs->convention->link_register)
		return read_x86(customs, place);
	/* arm64's ABI has every function that calls another keep a record. */
	return place->is_return ? &customs->with_frame_record : read_arm64(customs, place);
}

static bool starts_with(struct cursor code, const char *bytes, size_t size)
{
	return cursor_remaining(&code) >= size && !memcmp(code.next, bytes, size);
}

const struct frame_rule *customs_find_signal_return(const struct customs *customs,
						    struct cursor code)
{
	/* mov x8, #__NR_rt_sigreturn; svc #0 */
	static const char arm64[] = "\x68\x11\x80\xd2\x01\x00\x00\xd4";
	/* mov $__NR_rt_sigreturn, %eax; int $0x80 */
	static const char narrow[] = "\xb8\xad\x00\x00\x00\xcd\x80";
	/* pop %eax; mov $__NR_sigreturn, %eax; int $0x80 */
	static const char old[] = "\x58\xb8\x77\x00\x00\x00\xcd\x80";

	if (customs->convention->link_register)
		return starts_with(code, arm64, sizeof(arm64) - 1) ? &customs->signal_return : NULL;
	/* On x86-64 it is in the C library, which describes it. */
	if (customs->convention->word_size == sizeof(u64))
		return NULL;
	if (starts_with(code, narrow, sizeof(narrow) - 1))
		return &customs->signal_return;
	return starts_with(code, old, sizeof(old) - 1) ? &customs->old_signal_return : NULL;
}
