/* Calls that overrun buffers or hide bad input do not compile. text.h has the replacements. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef sprintf
#pragma GCC poison strcpy strcat strncpy strncat strtok sprintf vsprintf atoi atol atoll atof
