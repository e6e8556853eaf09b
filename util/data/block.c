#include "util/data/block.h"

struct block *block_take(struct block_pool *pool)
{
	struct block *block = pool->free;

	if (block) {
		pool->free = block->next_free;
	} else {
		block = xmalloc(sizeof(*block));
		memset(block, 0, offsetof(struct block, bytes));
	}
	block->pool = pool;
	block->users = 1;
	block->size = block->entries.count = 0;
	pool->in_use++;
	return block;
}

void block_drop(struct block *block)
{
	if (!block || --block->users)
		return;
	block->next_free = block->pool->free;
	block->pool->free = block;
	block->pool->in_use--;
}

void block_pool_release(struct block_pool *pool)
{
	while (pool->free) {
		struct block *block = pool->free;

		pool->free = block->next_free;
		vector_release(&block->entries);
		free(block);
	}
}

u8 *block_queue_room(struct block_queue *queue, size_t *room)
{
	if (!queue->block || queue->block->size == BLOCK_SIZE) {
		struct block *block = block_take(queue->pool);

		block->size = block_queue_size(queue);
		if (block->size)
			memcpy(block->bytes, block_queue_front(queue), block->size);
		block_drop(queue->block);
		queue->block = block;
		queue->start = 0;
	}
	*room = BLOCK_SIZE - queue->block->size;
	return queue->block->bytes + queue->block->size;
}

void block_queue_release(struct block_queue *queue)
{
	block_drop(TAKE(queue->block));
}
