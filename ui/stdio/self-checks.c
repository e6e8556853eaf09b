#include "ui/stdio/self-checks.h"

#define NAME_WIDTH 64

void self_check_print(struct output *out, const struct self_check *check,
		      const struct check_result *result)
{
	output_printf(out, "%3d: %-*s: ", self_check_number(check), NAME_WIDTH, check->name);
	if (result->verdict == CHECK_PASSED) {
		output_string(out, "Ok\n");
		return;
	}
	output_color(out, result->verdict == CHECK_FAILED ? COLOR_RED : COLOR_YELLOW);
	if (result->verdict == CHECK_FAILED)
		output_string(out, "FAILED!");
	else if (result->reason)
		output_printf(out, "Skip (needs %s)", ability_name(result->missing));
	else
		output_string(out, "Skip (user override)");
	output_color(out, COLOR_NONE);
	output_char(out, '\n');
}
