#include "util/event/syscall.h"

#include <sys/syscall.h>
#include <unistd.h>

int perf_event_open(const struct event_attr *attr, int pid, int cpu, int group_fd,
		    unsigned long flags)
{
	/* The kernel answers E2BIG by storing the size that it knows. */
	struct event_attr copy = *attr;

	return (int)syscall(SYS_perf_event_open, &copy, pid, cpu, group_fd, flags);
}
