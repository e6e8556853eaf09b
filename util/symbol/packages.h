/* Which of the distribution's packages would give a binary its names. */
#pragma once

/* The name of the debug package for an installed file, which the caller frees; or NULL. */
char *debug_package_for(const char *path);
