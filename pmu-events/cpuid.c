#include "pmu-events/cpuid.h"

#include <regex.h>

#include "util/base/file.h"

/* The variant and the revision. */
#define MIDR_VERSION 0x00f0000fULL

const char *cpuid_override(void)
{
	const char *cpuid = getenv("PERF_CPUID");

	return cpuid && *cpuid ? cpuid : NULL;
}

/* Adds what one line of /proc/cpuinfo says. They come in the order in which a CPUID has them. */
static char *extend(const char *cpuid, const char *name, const char *value)
{
	const char *pvr = strstr(value, "(pvr ");
	u64 number;

	if (!strcmp(name, "vendor_id"))
		return xstrdup(value);
	if (!strcmp(name, "revision") && pvr && strlen(pvr) == strlen("(pvr 004b 0201)"))
		return xasprintf("0x%.4s%.4s", pvr + strlen("(pvr "), pvr + strlen("(pvr 004b "));
	if (!strcmp(name, "cpu family"))
		return xasprintf("%s-%s", cpuid, value);
	if ((!strcmp(name, "model") || !strcmp(name, "stepping")) &&
	    succeeded(parse_u64(value, &number)))
		return xasprintf("%s-%llX", cpuid, number);
	return xstrdup(cpuid);
}

/* It stops after the first CPU, since the kernel takes long over the others. */
static char *read_cpuinfo(void)
{
	FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
	AUTO_FREE char *line = NULL;
	char *cpuid = xstrdup("");
	size_t size = 0;

	if (!cpuinfo)
		return cpuid;
	while (getline(&line, &size, cpuinfo) > 1 && strchr(line, ':')) {
		AUTO_FREE char *so_far = cpuid;
		char *value = line;
		const char *name = text_trim(strsep(&value, ":"));

		cpuid = extend(so_far, name, text_trim(value));
	}
	fclose(cpuinfo);
	return cpuid;
}

char *cpuid_read(int cpu)
{
	if (cpuid_override()) {
		AUTO_FREE char *typed = xstrdup(cpuid_override());
		const char *cpuid = text_trim(typed);
		bool lacks_prefix = !cpuid[strspn(cpuid, "0123456789abcdefABCDEF")];

		return xasprintf("%s%s", lacks_prefix ? "0x" : "", cpuid);
	}
	return file_read_value("%s/devices/system/cpu/cpu%d/regs/identification/midr_el1",
			       sysfs_root(), cpu)
		       ?: read_cpuinfo();
}

bool cpuid_is_pattern(const char *pattern)
{
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB))
		return false;
	regfree(&compiled);
	return true;
}

bool cpuid_matches(const char *pattern, const char *cpuid)
{
	u64 least, midr;

	if (succeeded(parse_u64(pattern, &least)))
		return succeeded(parse_u64(cpuid, &midr)) && !((midr ^ least) & ~MIDR_VERSION) &&
		       midr >= least;

	AUTO_FREE char *whole = xasprintf("^(%s)(-[0-9A-F]+)?$", pattern);
	regex_t compiled;

	if (regcomp(&compiled, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB))
		return false;

	bool matches = !regexec(&compiled, cpuid, 0, NULL, 0);

	regfree(&compiled);
	return matches;
}
