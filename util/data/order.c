#include "util/data/order.h"

/* How many entries ahead to fetch: the CPU does not foresee hundreds of runs by itself. */
#define PREFETCH_DISTANCE 8

void batch_clear(struct batch *batch)
{
	vector_for_each (block, &batch->blocks)
		block_drop(*block);
	batch->entries.count = batch->blocks.count = 0;
}

void batch_release(struct batch *batch)
{
	batch_clear(batch);
	vector_release(&batch->entries);
	vector_release(&batch->blocks);
}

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

void order_add(struct order *order, struct block *block, u64 time, u64 file_offset, const u8 *bytes)
{
	u32 index = block->entries.count;

	if (unlikely(order->open.block != block || time < block->entries.items[index - 1].time)) {
		close_run(order);
		order->open = (struct run){ time, order->run_count++, block, index, index };
		block->users++;
	}
	vector_push(&block->entries, (struct block_entry){ time, file_offset, bytes });
	order->open.end++;
	order->waiting++;
	order->latest = MAX(order->latest, time);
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

void order_take(struct order *order, struct batch *batch, size_t most)
{
	close_run(order);
	while (batch->entries.count < most && order->runs.count &&
	       order->runs.items->time <= order->horizon) {
		const struct run *first = order->runs.items;
		const struct block_entry *entry = &first->block->entries.items[first->next];

		vector_push(&batch->entries, *entry);
		order->waiting--;
		if (first->next + PREFETCH_DISTANCE < first->end)
			__builtin_prefetch(&entry[PREFETCH_DISTANCE]);
		if (likely(first->next + 1 < first->end)) {
			replace_first(order,
				      (struct run){ entry[1].time, first->arrival, first->block,
						    first->next + 1, first->end });
		} else {
			vector_push(&batch->blocks, first->block);
			replace_first(order, order->runs.items[--order->runs.count]);
		}
	}
}

size_t order_size(const struct order *order)
{
	return order->waiting * sizeof(struct block_entry) + order->runs.count * sizeof(struct run);
}

void order_release(struct order *order)
{
	close_run(order);
	vector_for_each (run, &order->runs)
		block_drop(run->block);
	vector_release(&order->runs);
}
