#include "util/machine/chain-cache.h"

/* Past this the cache starts again, so that chains which never repeat cannot fill memory. */
#define MOST_WORDS ((128UL << 20) / sizeof(u64))

struct entry {
	u64 circumstances;
	u32 count;
	stack_id stack;
	u64 words[];
};

struct probe {
	const struct chain_cache *cache;
	const struct chain_key *key;
};

static size_t size_of(const struct chain_key *key)
{
	return key->words.count * sizeof(u64);
}

static u32 hash_of(const struct chain_key *key)
{
	return hash_bytes(key->circumstances, key->words.bytes, size_of(key));
}

static const struct entry *entry_at(const struct chain_cache *cache, u32 id)
{
	return (const struct entry *)&cache->store.items[id];
}

static bool entry_matches(const void *wanted, u32 id)
{
	const struct probe *probe = wanted;
	const struct entry *entry = entry_at(probe->cache, id);

	return entry->circumstances == probe->key->circumstances &&
	       entry->count == probe->key->words.count &&
	       !memcmp(entry->words, probe->key->words.bytes, size_of(probe->key));
}

stack_id chain_cache_find(const struct chain_cache *cache, const struct chain_key *key)
{
	struct probe probe = { cache, key };
	u32 id = hash_index_find(&cache->index, hash_of(key), entry_matches, &probe);

	return id == ID_NONE ? ID_NONE : entry_at(cache, id)->stack;
}

void chain_cache_add(struct chain_cache *cache, const struct chain_key *key, stack_id stack)
{
	if (cache->store.count > MOST_WORDS)
		chain_cache_release(cache);
	hash_index_add(&cache->index, hash_of(key), cache->store.count);

	struct entry *entry = (struct entry *)vector_extend(
		&cache->store, sizeof(*entry) / sizeof(u64) + key->words.count);

	entry->circumstances = key->circumstances;
	entry->count = key->words.count;
	entry->stack = stack;
	memcpy(entry->words, key->words.bytes, size_of(key));
}

void chain_cache_release(struct chain_cache *cache)
{
	hash_index_release(&cache->index);
	vector_release(&cache->store);
}
