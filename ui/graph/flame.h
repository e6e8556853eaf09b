/* A flame profile as one file that needs no other. */
#pragma once

#include "util/export/flame-profile.h"

void flame_draw_svg(struct output *out, const struct flame_profile *profile);

/* The build makes these of the .css and .js files in this folder. */
extern const char flame_colors_css[], flame_svg_css[], flame_svg_js[];
