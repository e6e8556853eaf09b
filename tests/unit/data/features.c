#include "util/data/features.h"

#include "tests/support/unit.h"

static bool decodes(struct features *features, enum feature feature, const void *bytes, size_t size)
{
	struct cursor in = cursor_over(bytes, size, 0, false);

	return succeeded(features_decode(features, feature, &in, &(struct event_list){ 0 }));
}

static size_t cpus_in_topology(size_t size_of_counts)
{
	static const u32 counts[] = { 1, 1 };
	/* No lists of sockets or cores, and then one CPU's core and socket. */
	static const u32 topology[] = { 0, 0, 5, 6 };
	AUTO(features_release) struct features features = { 0 };

	assert_int_equal(decodes(&features, FEATURE_NRCPUS, counts, size_of_counts),
			 size_of_counts == sizeof(counts));
	assert_true(decodes(&features, FEATURE_CPU_TOPOLOGY, topology, sizeof(topology)));
	return features.topology.cpus.count;
}

static void a_damaged_count_of_cpus_does_not_shape_the_topology(void **state)
{
	assert_int_equal(cpus_in_topology(8), 1);
	assert_int_equal(cpus_in_topology(6), 0);
}

RUN_TESTS(TEST(a_damaged_count_of_cpus_does_not_shape_the_topology))
