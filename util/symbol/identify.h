/* What a recorder needs to know of this machine's binaries. A build-id of size 0 means none. */
#pragma once

#include "util/base/build-id.h"

/* Of the ELF file that is open as `fd`. */
struct build_id identify_file(int fd);
struct build_id identify_running_kernel(void);
/* `name` is as /proc/modules gives it. */
struct build_id identify_loaded_module(const char *name);
/* Of the vDSO that this process has. */
struct build_id identify_vdso(void);
