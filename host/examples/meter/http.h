/* The one HTTP exchange that the programs have: POST /readings with a SenML pack (RFC 8428). */
#ifndef METER_HTTP_H
#define METER_HTTP_H

#include "channel.h"

enum { HTTP_MAX_HEAD = 4096, HTTP_MAX_BODY = 65536 };

enum http_status {
    HTTP_BROKEN = 0, /* the connection failed, so there is no answer */
    HTTP_OK = 200,
    HTTP_NO_CONTENT = 204,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_LENGTH_REQUIRED = 411,
    HTTP_CONTENT_TOO_LARGE = 413,
    HTTP_INSUFFICIENT_STORAGE = 507,
};

/* True only if the server answers 204, which says that the readings are on its disk. */
bool http_post(struct channel *channel, const char *pack);

/* HTTP_OK with the request's body as a string in `pack`, or the status that refuses it. */
enum http_status http_receive(struct channel *channel, char pack[HTTP_MAX_BODY + 1]);
void http_answer(struct channel *channel, enum http_status status);

struct http_words {
    const char *reason; /* the standard's */
    const char *cause;  /* ours, which is the body of a refusal */
};

struct http_words http_words(enum http_status status);

#endif
