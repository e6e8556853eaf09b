/* What depends on the machine that perf was built for, and not on a recording's. */
#pragma once

/* x86 insists on the length of a long, and the others on that of an instruction. */
#if defined(__x86_64__) || defined(__i386__)
#define HOST_CODE_BREAKPOINT_LENGTH sizeof(long)
#else
#define HOST_CODE_BREAKPOINT_LENGTH 4
#endif

/* In Hz, as the CPU states it; 0 if it does not, or has no such counter. */
double host_tsc_frequency(void);
