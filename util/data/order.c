#include "util/data/order.h"

/* How many records ahead in a run to fetch, so that it is there for order_peek(). */
#define PREFETCH_DISTANCE 6

/* Which of many runs is next cannot be predicted, so this takes no branch. */
static ALWAYS_INLINE bool precedes(const struct run *a, const struct run *b)
{
	return (a->time < b->time) | ((a->time == b->time) & (a->arrival < b->arrival));
}

static void close_run(struct order *order)
{
	struct run run = order->open;
	size_t at = order->runs.count;

	if (!run.block)
		return;
	vector_push(&order->runs, run);
	for (; at && precedes(&run, &order->runs.items[(at - 1) / 2]); at = (at - 1) / 2)
		order->runs.items[at] = order->runs.items[(at - 1) / 2];
	order->runs.items[at] = run;
	order->open.block = NULL;
}

/* Puts `run` in the place of the first. */
static ALWAYS_INLINE void replace_first(struct order *order, struct run run)
{
	struct run *runs = order->runs.items;
	size_t count = order->runs.count, at = 0;

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count)
			child += precedes(&runs[child + 1], &runs[child]);
		if (!precedes(&runs[child], &run))
			break;
		runs[at] = runs[child];
	}
	runs[at] = run;
}

void order_add(struct order *order, struct block *block, struct block_entry entry)
{
	u32 index = block->entries.count;

	if (unlikely(order->open.block != block ||
		     entry.time < block->entries.items[index - 1].time)) {
		close_run(order);
		order->open = (struct run){ entry.time, order->run_count++, block, index, index };
		block->users++;
	}
	vector_push(&block->entries, entry);
	order->open.end++;
	order->latest = MAX(order->latest, entry.time);
}

void order_end_round(struct order *order)
{
	order->horizon = MAX(order->horizon, order->latest_at_round);
	order->latest_at_round = order->latest;
}

void order_flush(struct order *order)
{
	order->horizon = order->latest;
}

const struct block_entry *order_take(struct order *order)
{
	if (unlikely(order->spent || order->open.block)) {
		block_drop(TAKE(order->spent));
		close_run(order);
	}

	if (!order->runs.count || order->runs.items->time > order->horizon)
		return NULL;

	const struct run *first = order->runs.items;
	const struct block_entry *entry = &first->block->entries.items[first->next];

	if (first->next + PREFETCH_DISTANCE < first->end) {
		__builtin_prefetch(entry[PREFETCH_DISTANCE].bytes);
		__builtin_prefetch(&entry[2 * PREFETCH_DISTANCE]);
	}
	if (likely(first->next + 1 < first->end)) {
		replace_first(order, (struct run){ entry[1].time, first->arrival, first->block,
						   first->next + 1, first->end });
	} else {
		order->spent = first->block;
		replace_first(order, order->runs.items[--order->runs.count]);
	}
	return entry;
}

const struct block_entry *order_peek(const struct order *order, u32 distance)
{
	const struct run *first = order->runs.items;

	if (!order->runs.count || first->next + distance >= first->end)
		return NULL;
	return &first->block->entries.items[first->next + distance];
}

void order_release(struct order *order)
{
	close_run(order);
	vector_for_each (run, &order->runs)
		block_drop(run->block);
	vector_release(&order->runs);
	block_drop(TAKE(order->spent));
}
