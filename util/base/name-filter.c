#include "util/base/name-filter.h"

#include <fnmatch.h>

#include "util/base/memory.h"

#define BLANKS " \t\r\n"
#define MAX_DEPTH 100

struct test {
	const char *rest;
	const char *name;
	const char *alias;
	bool is_malformed;
};

static bool test_any(struct test *test, u32 depth);

static bool take(struct test *test, char sign)
{
	test->rest += strspn(test->rest, BLANKS);
	if (*test->rest != sign)
		return false;
	test->rest++;
	return true;
}

static bool test_glob(struct test *test)
{
	AUTO_FREE char *glob = xstrndup(test->rest, strcspn(test->rest, BLANKS "&|()"));

	test->rest += strlen(glob);
	test->is_malformed |= !*glob;
	return !fnmatch(glob, test->name, 0) || (test->alias && !fnmatch(glob, test->alias, 0));
}

static bool test_one(struct test *test, u32 depth)
{
	bool is_negated = false;

	while (take(test, '!'))
		is_negated = !is_negated;
	if (depth > MAX_DEPTH || !take(test, '('))
		return test_glob(test) != is_negated;

	bool holds = test_any(test, depth + 1);

	test->is_malformed |= !take(test, ')');
	return holds != is_negated;
}

static bool test_all(struct test *test, u32 depth)
{
	bool holds = test_one(test, depth);

	while (take(test, '&'))
		holds &= test_one(test, depth);
	return holds;
}

static bool test_any(struct test *test, u32 depth)
{
	bool holds = test_all(test, depth);

	while (take(test, '|'))
		holds |= test_all(test, depth);
	return holds;
}

struct error *name_filter_test(const char *filter, const char *name, const char *alias,
			       bool *passes)
{
	struct test test = { filter, name, alias, false };

	*passes = test_any(&test, 0);
	if (test.is_malformed || *test.rest)
		return error_new(
			"cannot read the filter '%s'; join globs with !, &, | and brackets",
			filter);
	return NULL;
}
