#include "util/base/error.h"

#include "util/base/memory.h"

#define FORMAT_ARGUMENTS(format)                             \
	({                                                   \
		va_list arguments;                           \
		va_start(arguments, format);                 \
		char *text_ = xvasprintf(format, arguments); \
		va_end(arguments);                           \
		text_;                                       \
	})

static struct error *make(enum error_kind kind, int code, char *message)
{
	struct error *error = NEW(struct error);

	error->kind = kind;
	error->code = code;
	error->message = message;
	return error;
}

static struct error *reword(struct error *error, char *message)
{
	free(error->message);
	error->message = message;
	return error;
}

struct error *error_new(const char *format, ...)
{
	return make(ERROR_FAILURE, 0, FORMAT_ARGUMENTS(format));
}

struct error *error_usage(const char *format, ...)
{
	return make(ERROR_USAGE, 0, FORMAT_ARGUMENTS(format));
}

struct error *error_errno(int code, const char *format, ...)
{
	AUTO_FREE char *what = FORMAT_ARGUMENTS(format);

	return make(ERROR_FAILURE, code, xasprintf("%s: %s", what, strerror(code)));
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;
	AUTO_FREE char *context = FORMAT_ARGUMENTS(format);

	return reword(error, xasprintf("%s: %s", context, error->message));
}

struct error *error_advise(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;
	AUTO_FREE char *advice = FORMAT_ARGUMENTS(format);

	return reword(error, xasprintf("%s; %s", error->message, advice));
}

struct error *error_first(struct error *earlier, struct error *later)
{
	if (!earlier)
		return later;
	error_free(later);
	return earlier;
}

void error_free(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error);
}

bool succeeded(struct error *error)
{
	bool success = !error;

	error_free(error);
	return success;
}
