#include "util/capture/sleepers.h"

#include <sys/uio.h>

#include "arch/arch.h"
#include "util/base/file.h"
#include "util/capture/stack-method.h"
#include "util/capture/tasks.h"

/* The file has the system call and its arguments, if any, and then these two; or "running". */
static bool read_pointers(s32 tid, u64 *stack_pointer, u64 *program_counter)
{
	AUTO_FREE char *text = file_read_value("/proc/%d/syscall", tid);
	AUTO(string_list_release) struct string_list words = { 0 };

	string_list_split(&words, text ? text : "", " ");
	if (words.count < 3)
		return false;
	*stack_pointer = strtoull(words.items[words.count - 2], NULL, 16);
	*program_counter = strtoull(words.items[words.count - 1], NULL, 16);
	return *program_counter;
}

/* Makes the sample that the kernel would have taken, but with only two registers. */
static struct words unwind_sleeper(struct machine *machine, struct thread *thread)
{
	const struct arch *arch = arch_host();
	u64 stack_pointer, program_counter;

	if (!arch->convention || !read_pointers(thread->tid, &stack_pointer, &program_counter))
		return (struct words){ 0 };

	bool is_narrow = arch->narrow && stack_pointer <= UINT32_MAX;
	const struct calling_convention *convention = (is_narrow ? arch->narrow : arch)->convention;
	u8 stack_number = convention->perf_numbers[convention->stack_pointer];
	u8 counter_number = convention->perf_numbers[convention->program_counter];
	u64 registers[2];

	registers[stack_number > counter_number] = stack_pointer;
	registers[counter_number > stack_number] = program_counter;

	AUTO_FREE u8 *stack = xmalloc(LARGEST_STACK_COPY);
	ssize_t size = process_vm_readv(
		thread->tid, &(struct iovec){ stack, LARGEST_STACK_COPY }, 1,
		&(struct iovec){ (void *)(uintptr_t)stack_pointer, LARGEST_STACK_COPY }, 1, 0);
	struct event event = {
		.attr.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.attr.sample_regs_user = BIT(stack_number) | BIT(counter_number),
	};
	struct sample sample = {
		.event = &event,
		.user_registers = { is_narrow ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64,
				    { (const u8 *)registers, ARRAY_SIZE(registers), false } },
		.user_stack = stack,
		.user_stack_size = MAX(size, 0),
	};

	return machine_call_chain(machine, thread, &sample);
}

bool sleeper_examine(struct machine *machine, s32 tid, struct sleeper *sleeper)
{
	struct task_status status;

	if (!task_status_read(tid, &status) || status.is_dead || status.is_runnable)
		return false;
	sleeper->pid = status.pid;
	sleeper->chain = unwind_sleeper(machine, machine_thread(machine, status.pid, tid));
	return true;
}
