/*
 * Interned frames and stacks. A frame is a position in an object, whatever process ran it; a
 * stack is (callers, frame). Both are 32-bit ids, so a consumer keeps what it works out about
 * one in an array.
 */
#pragma once

#include "util/base/intern.h"
#include "util/symbol/object.h"

typedef u32 frame_id;
typedef u32 stack_id;

/* The stack with no frames, at which every other one ends. */
#define STACK_EMPTY 0

struct frame {
	/* NULL if nothing was mapped there; the position is then the address itself. */
	struct object *object;
	u64 position;
	/* PERF_RECORD_MISC_KERNEL, _USER and so on. */
	u32 cpu_mode;
	/* The position follows a call, so the code that was running lies just before it. */
	u32 is_return;
};

struct stack {
	stack_id callers;
	frame_id frame;
};

struct stack_table {
	struct intern_table frames;
	struct intern_table stacks;
};

void stack_table_init(struct stack_table *table);
void stack_table_release(struct stack_table *table);

static inline frame_id frame_intern(struct stack_table *table, const struct frame *frame)
{
	return intern(&table->frames, frame, sizeof(*frame));
}

static inline struct frame frame_at(const struct stack_table *table, frame_id id)
{
	return ((const struct frame *)intern_keys(&table->frames))[id];
}

/* A stack's id is always greater than that of its callers. */
static inline stack_id stack_push(struct stack_table *table, stack_id callers, frame_id frame)
{
	struct stack stack = { callers, frame };

	return intern(&table->stacks, &stack, sizeof(stack));
}

static inline struct stack stack_at(const struct stack_table *table, stack_id id)
{
	return ((const struct stack *)intern_keys(&table->stacks))[id];
}

/* Brings what is still wanted from a table that it owns into another. */
struct stack_mover {
	struct stack_table from;
	struct stack_table *to;
	/* By stack of `from`: its new id, or STACK_EMPTY until it has one. */
	u32_vector moved;
	u32_vector pending;
};

frame_id stack_mover_frame(struct stack_mover *mover, frame_id id);
stack_id stack_mover_stack(struct stack_mover *mover, stack_id id);
void stack_mover_release(struct stack_mover *mover);

/* The function that was running, or NULL. It searches: keep the answer for each frame. */
const struct symbol *frame_symbol(const struct frame *frame);
