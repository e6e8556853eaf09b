#include "util/machine/stacks.h"

void stack_table_init(struct stack_table *table)
{
	*table = (struct stack_table){ 0 };
	stack_push(table, ID_NONE, ID_NONE);
}

void stack_table_release(struct stack_table *table)
{
	intern_table_release(&table->frames);
	intern_table_release(&table->stacks);
}

const struct symbol *frame_symbol(const struct frame *frame)
{
	if (!frame->object)
		return NULL;
	/* A call that never returns may be the last instruction of its function. */
	return object_find_symbol(frame->object, frame->position - frame->is_return);
}
