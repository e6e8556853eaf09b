/* Binaries with their build-ids as text, one to a line. */
#pragma once

#include "util/profile/binaries.h"

void binaries_print(struct output *out, const binary_vector *binaries);
