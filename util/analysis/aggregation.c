#include "util/analysis/aggregation.h"

static struct bin bin_of_all(const struct counter *counter)
{
	return (struct bin){ 0 };
}

static struct bin bin_of_cpu(const struct counter *counter)
{
	struct bin bin = { .key = counter->cpu };

	snprintf(bin.name, sizeof(bin.name), "%d", counter->cpu);
	return bin;
}

const struct aggregation aggregations[] = {
	[AGGREGATE_ALL] = { bin_of_all, .heading = "" },
	[AGGREGATE_BY_CPU] = { bin_of_cpu, "cpu", "CPU", 10, " CPU       " },
};
