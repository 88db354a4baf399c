/* As much of vsnprintf as the library's messages use. newlib's own would bring its heap along. */
#include <stdbool.h>
#include <string.h>

#include "platform/platform.h"

struct output {
    char *next, *last;
};

static void put(struct output *out, const char *string, size_t limit) {
    for (; limit && *string && out->next != out->last; limit--)
        *out->next++ = *string++;
}

static void put_number(struct output *out, size_t value, unsigned base, size_t width) {
    char digits[3 * sizeof value + 1] = "";
    size_t at = sizeof digits - 1;
    do {
        digits[--at] = "0123456789abcdef"[value % base];
        value /= base;
    } while (at && (value || sizeof digits - 1 - at < width));
    put(out, digits + at, SIZE_MAX);
}

/* Takes %s, %.Ns, %d, %u, %zu and %0Nx. */
void fz_format(char *text, size_t size, const char *format, va_list arguments) {
    struct output out = {text, text + size - 1};
    for (; *format; format++) {
        if (*format != '%') {
            put(&out, format, 1);
            continue;
        }
        size_t number = 0;
        for (format += 1 + (format[1] == '.'); *format >= '0' && *format <= '9'; format++)
            number = 10 * number + (size_t)(*format - '0');
        if (*format == 's') {
            const char *string = va_arg(arguments, const char *);
            put(&out, string ? string : "(null)", number ? number : SIZE_MAX);
        } else if (*format == 'z') {
            put_number(&out, va_arg(arguments, size_t), 10, number);
            format++;
        } else {
            const unsigned value = va_arg(arguments, unsigned);
            const bool negative = *format == 'd' && (int)value < 0;
            if (negative)
                put(&out, "-", 1);
            put_number(&out, negative ? -value : value, *format == 'x' ? 16 : 10, number);
        }
    }
    text[out.next - text] = '\0';
}
