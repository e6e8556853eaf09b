#include "ui/command.h"

static struct error *run(struct invocation *call)
{
	return error_new("this command is not written yet");
}

const struct command stat_command = { .name = "stat", .summary = "", .run = run };
