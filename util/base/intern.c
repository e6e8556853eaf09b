#include "util/base/intern.h"

u32 intern_add(struct intern_table *table, const void *key, size_t size)
{
	u32 id = intern_count(table);

	vector_reserve(&table->keys, size);
	memcpy(table->keys.items + table->keys.count, key, size);
	table->keys.count += size;
	hash_index_add(&table->index, hash_bytes(0, key, size), id);
	return id;
}

void intern_table_release(struct intern_table *table)
{
	hash_index_release(&table->index);
	vector_release(&table->keys);
}

struct string_probe {
	const struct string_pool *pool;
	const char *text;
};

static bool string_matches(const void *wanted, u32 id)
{
	const struct string_probe *probe = wanted;

	return !strcmp(string_pool_get(probe->pool, id), probe->text);
}

static u32 hash_string(const char *text)
{
	return hash_bytes(0, text, strlen(text));
}

u32 string_pool_find(const struct string_pool *pool, const char *text)
{
	struct string_probe probe = { pool, text };

	return hash_index_find(&pool->index, hash_string(text), string_matches, &probe);
}

u32 string_pool_intern(struct string_pool *pool, const char *text)
{
	u32 id = string_pool_find(pool, text);

	if (id != ID_NONE)
		return id;
	id = pool->strings.count;
	vector_push(&pool->strings, arena_strdup(&pool->arena, text));
	hash_index_add(&pool->index, hash_string(text), id);
	return id;
}

void string_pool_release(struct string_pool *pool)
{
	hash_index_release(&pool->index);
	vector_release(&pool->strings);
	arena_release(&pool->arena);
}
