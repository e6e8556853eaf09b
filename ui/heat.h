/* A share is red when it is hot, and green when it is warm. */
#pragma once

#include "util/base/output.h"

#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5

/* What is printed between these two has the colour of `percent`. */
void heat_begin(struct output *out, double percent);
void heat_end(struct output *out, double percent);

/* "12.50%", in its colour. */
void percent_print(struct output *out, double percent, int width);
