#include "arch/host.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#define CPUID_TSC_LEAF 0x15

double host_tsc_frequency(void)
{
#if defined(__x86_64__)
	unsigned int divisor, factor, crystal, unused;

	if (__get_cpuid(CPUID_TSC_LEAF, &divisor, &factor, &crystal, &unused) && divisor)
		return (double)crystal * factor / divisor;
#endif
	return 0;
}
