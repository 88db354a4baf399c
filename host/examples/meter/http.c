#include "http.h"

#include "program.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define REQUEST_LINE "POST /readings HTTP/1."
#define LENGTH_FIELD "\r\nContent-Length:"
#define END_OF_HEAD "\r\n\r\n"

enum { LONGEST_CAUSE = 256 };

/* Byte by byte, so that the body stays in libssl's buffer. */
static enum http_status read_head(struct channel *channel, char head[HTTP_MAX_HEAD + 1]) {
    const size_t end = strlen(END_OF_HEAD);
    for (size_t size = 1; size <= HTTP_MAX_HEAD; size++) {
        if (!channel_read(channel, &head[size - 1], 1))
            return HTTP_BROKEN;
        head[size] = '\0';
        if (size >= end && strcmp(&head[size - end], END_OF_HEAD) == 0)
            return HTTP_OK;
    }
    return HTTP_CONTENT_TOO_LARGE;
}

/* `body` has room for a string of `longest` bytes. */
static enum http_status read_body(struct channel *channel, const char *head, char *body,
                                  int64_t longest) {
    const char *field = strcasestr(head, LENGTH_FIELD);
    char digits[24];
    int64_t size = 0;
    if (!field)
        return HTTP_LENGTH_REQUIRED;
    if (sscanf(field + strlen(LENGTH_FIELD), "%23s", digits) != 1 ||
        !parse_number(digits, 0, INT64_MAX, &size))
        return HTTP_BAD_REQUEST;
    if (size > longest)
        return HTTP_CONTENT_TOO_LARGE;

    if (!channel_read(channel, body, (size_t)size))
        return HTTP_BROKEN;
    body[size] = '\0';
    return strlen(body) == (size_t)size ? HTTP_OK : HTTP_BAD_REQUEST;
}

/* Of the server's own words, only what is safe on a terminal is shown. */
static bool report_refusal(struct channel *channel, const char *head, enum http_status status) {
    char cause[LONGEST_CAUSE + 1];
    size_t shown = 0;
    if (read_body(channel, head, cause, LONGEST_CAUSE) == HTTP_OK)
        while (isprint((unsigned char)cause[shown]))
            shown++;
    cause[shown] = '\0';
    return report("%s: the server answered %d %s%s%s", channel->peer, (int)status,
                  http_words(status).reason, shown ? ": " : "", cause);
}

bool http_post(struct channel *channel, const char *pack) {
    char head[HTTP_MAX_HEAD + 1];
    snprintf(head, sizeof head,
             REQUEST_LINE "1\r\nHost: %s\r\nConnection: close\r\n"
                          "Content-Type: application/senml+json" LENGTH_FIELD " %zu" END_OF_HEAD,
             channel->peer, strlen(pack));
    if (!channel_write(channel, head, strlen(head)) || !channel_write(channel, pack, strlen(pack)))
        return false;

    if (read_head(channel, head) == HTTP_BROKEN)
        return false;
    char code[4];
    int64_t status = 0;
    if (sscanf(head, "HTTP/1.%*1[01] %3s", code) != 1 || !parse_number(code, 100, 599, &status))
        return report("%s: the answer is not HTTP", channel->peer);
    return status == HTTP_NO_CONTENT || report_refusal(channel, head, (enum http_status)status);
}

enum http_status http_receive(struct channel *channel, char pack[HTTP_MAX_BODY + 1]) {
    char head[HTTP_MAX_HEAD + 1];
    enum http_status status = read_head(channel, head);
    if (status != HTTP_OK)
        return status;
    if (strncmp(head, REQUEST_LINE, strlen(REQUEST_LINE)) != 0)
        return HTTP_NOT_FOUND;

    return read_body(channel, head, pack, HTTP_MAX_BODY);
}

void http_answer(struct channel *channel, enum http_status status) {
    const struct http_words words = http_words(status);
    char content[LONGEST_CAUSE + 64] = END_OF_HEAD, answer[sizeof content + 64];
    if (words.cause)
        snprintf(content, sizeof content,
                 "\r\nContent-Type: text/plain" LENGTH_FIELD " %zu" END_OF_HEAD "%s\n",
                 strlen(words.cause) + 1, words.cause);
    snprintf(answer, sizeof answer, "HTTP/1.1 %d %s\r\nConnection: close%s", (int)status,
             words.reason, content);
    channel_write(channel, answer, strlen(answer));
}

struct http_words http_words(enum http_status status) {
    switch (status) {
    case HTTP_NO_CONTENT:
        return (struct http_words){"No Content", NULL};
    case HTTP_BAD_REQUEST:
        return (struct http_words){
            "Bad Request",
            "the body must have Content-Length bytes, and be a SenML pack whose "
            "records have n energy, u Wh, a whole t and v, a text id and at most bver besides"};
    case HTTP_FORBIDDEN:
        return (struct http_words){
            "Forbidden", "the certificate's common name is the meter's name, and must be 1 to 64 "
                         "letters, digits, dots, underscores or hyphens"};
    case HTTP_NOT_FOUND:
        return (struct http_words){"Not Found", "the only request is POST /readings"};
    case HTTP_LENGTH_REQUIRED:
        return (struct http_words){"Length Required", "the request has no Content-Length"};
    case HTTP_CONTENT_TOO_LARGE:
        return (struct http_words){"Content Too Large",
                                   "the limits are 4 KiB of headers and 64 KiB of body"};
    case HTTP_INSUFFICIENT_STORAGE:
        return (struct http_words){"Insufficient Storage",
                                   "the store cannot be written, and the server's log says why"};
    default:
        return (struct http_words){"(unexpected)", NULL};
    }
}
