#include "util/base/map.h"

void *map_put(struct map *map, u64 key, void *value)
{
	u32 position = map_position(map, key);

	if (position == ID_NONE) {
		hash_index_add(&map->index, map_hash(key), map->entries.count);
		vector_push(&map->entries, (struct map_entry){ key, value });
		return NULL;
	}

	void *previous = map->entries.items[position].value;

	map->entries.items[position].value = value;
	return previous;
}

void *map_remove(struct map *map, u64 key)
{
	u32 position = map_position(map, key);

	if (position == ID_NONE)
		return NULL;

	void *value = map->entries.items[position].value;
	u32 last = --map->entries.count;

	hash_index_remove(&map->index, map_hash(key), position);
	if (position != last) {
		struct map_entry moved = map->entries.items[last];

		map->entries.items[position] = moved;
		hash_index_remove(&map->index, map_hash(moved.key), last);
		hash_index_add(&map->index, map_hash(moved.key), position);
	}
	return value;
}

void map_release(struct map *map)
{
	hash_index_release(&map->index);
	vector_release(&map->entries);
}
