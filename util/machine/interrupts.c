#include "util/machine/interrupts.h"

#include <fnmatch.h>

enum verdict {
	NOT_JUDGED,
	STUB,
	OTHER
};

static bool names_entry_stub(const char *name)
{
	static const char *const patterns[] = {
		/* x86 */
		"asm_sysvec_*",
		"asm_exc_*",
		"asm_*_interrupt",
		"asm_fred_entrypoint_kernel",
		"end_repeat_nmi",
		/* x86 before Linux 5.8 */
		"ret_from_intr",
		"apic_timer_interrupt",
		"reschedule_interrupt",
		"call_function*_interrupt",
		"irq_work_interrupt",
		"page_fault",
		"async_page_fault",
		/* arm64 */
		"el1h_64_irq",
		"el1h_64_fiq",
		"el1h_64_sync",
		"el1h_64_error",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

bool is_entry_stub(entry_stubs *known, const struct stack_table *stacks, frame_id id)
{
	u8 *verdict = vector_slot(known, id);

	if (*verdict == NOT_JUDGED) {
		struct frame frame = frame_at(stacks, id);
		bool in_kernel = frame.object && frame.object->kind == OBJECT_KERNEL;
		const struct symbol *symbol = in_kernel ? frame_symbol(&frame) : NULL;

		*verdict = symbol && names_entry_stub(symbol->name) ? STUB : OTHER;
	}
	return *verdict == STUB;
}
