#include "ui/command.h"

static struct error *run(struct invocation *call)
{
	return error_new("this command is not written yet");
}

const struct command list_command = { .name = "list", .summary = "", .run = run };
