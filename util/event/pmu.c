#include "util/event/pmu.h"

#include <ctype.h>
#include <fnmatch.h>

#include "util/base/file.h"

#define DEVICES "%s/bus/event_source/devices"

const char *const hybrid_pmu_names[HYBRID_PMU_COUNT] = { "cpu_core", "cpu_atom", "cpu_lowpower" };

static void list_devices(struct string_list *names)
{
	AUTO_FREE char *path = xasprintf(DEVICES, sysfs_root());

	error_free(directory_list(path, names));
}

static bool read_cpus(struct pmu *pmu, const char *file)
{
	return file_read_ids(&pmu->cpus, DEVICES "/%s/%s", sysfs_root(), pmu->name, file);
}

static void pmu_release(struct pmu *pmu)
{
	free(pmu->name);
	id_set_release(&pmu->cpus);
}

static void add_pmu(struct pmu_list *list, const char *name)
{
	s64 type;

	if (!file_read_number(&type, DEVICES "/%s/type", sysfs_root(), name))
		return;

	struct pmu pmu = { .name = xstrdup(name), .type = type };

	/* Core PMUs with other names list their CPUs in "cpus"; uncore ones, in "cpumask". */
	pmu.is_core = read_cpus(&pmu, "cpus") || !strcmp(name, "cpu") || !strcmp(name, "cpum_cf");
	if (!pmu.is_core)
		read_cpus(&pmu, "cpumask");
	vector_push(list, pmu);
}

static void mark_siblings(struct pmu_list *list)
{
	size_t cores = 0;

	vector_for_each (pmu, list)
		cores += pmu->is_core;
	vector_for_each (pmu, list)
		pmu->has_siblings = pmu->is_core && cores > 1;
}

void pmu_list_read(struct pmu_list *list)
{
	AUTO(string_list_release) struct string_list names = { 0 };

	list_devices(&names);
	vector_for_each (name, &names)
		add_pmu(list, *name);
	mark_siblings(list);
}

/* Every start with a hardware event comes here, so this reads no more than it must. */
void pmu_list_read_hybrid(struct pmu_list *list)
{
	for (size_t i = 0; i < HYBRID_PMU_COUNT && list->count == i; i++)
		add_pmu(list, hybrid_pmu_names[i]);
	mark_siblings(list);
	/* A kind of core that is wholly offline cannot count. */
	for (size_t i = list->count; i--;) {
		struct pmu *pmu = &list->items[i];

		if (!pmu->cpus.count) {
			pmu_release(pmu);
			memmove(pmu, pmu + 1, (--list->count - i) * sizeof(*pmu));
		}
	}
}

void pmu_list_release(struct pmu_list *list)
{
	vector_for_each (pmu, list)
		pmu_release(pmu);
	vector_release(list);
}

/* "uncore_imc" for "uncore_imc_0". */
static char *without_number(const char *name)
{
	const char *end = name + strlen(name);

	while (end > name && isdigit((u8)end[-1]))
		end--;
	if (*end && end > name && end[-1] == '_')
		end--;
	return xstrndup(name, end - name);
}

static bool name_matches(const char *name, const char *pattern)
{
	return !fnmatch(pattern, name, FNM_CASEFOLD) ||
	       !fnmatch(pattern, text_after(name, "uncore_") ?: name, FNM_CASEFOLD);
}

bool pmu_name_matches(const char *name, const char *pattern)
{
	AUTO_FREE char *stem = without_number(name);

	return name_matches(name, pattern) || name_matches(stem, pattern);
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
	return pmu_name_matches(pmu->name, pattern);
}

bool pmu_core_exists(void)
{
	AUTO(pmu_list_release) struct pmu_list pmus = { 0 };

	pmu_list_read(&pmus);
	vector_for_each (pmu, &pmus) {
		if (pmu->is_core)
			return true;
	}
	return false;
}

void pmu_list_files(const struct pmu *pmu, const char *folder, struct string_list *names)
{
	AUTO_FREE char *path = xasprintf(DEVICES "/%s/%s", sysfs_root(), pmu->name, folder);

	error_free(directory_list(path, names));
}

char *pmu_read_file(const struct pmu *pmu, const char *folder, const char *name)
{
	return file_read_value(DEVICES "/%s/%s/%s", sysfs_root(), pmu->name, folder, name);
}
