/* Decimal numbers. An integer under 2^53 and a power of ten up to 10^22 are both exact doubles, so
 * one division or product of them is correctly rounded (Clinger, 1990). Nearly every number in a
 * scan is of that kind; the C library does the rest. */
#include "io/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DIGITS = 19,
    LARGEST_POWER = 22,
    LONGEST_NUMBER = 400
};

static const double POWERS[LARGEST_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static const char *scan_slowly(const pcsem_context *context, const char *text, size_t length,
                               double *out) {
    char copy[LONGEST_NUMBER];
    if (length >= sizeof copy) {
        return NULL;
    }
    for (size_t i = 0; i < length; i++) {
        copy[i] = (char)(text[i] == ',' ? '.' : text[i]);
    }
    copy[length] = '\0';
    *out = strtod_l(copy, NULL, context->c_locale);
    return text + length;
}

static const char *scan_word(const char *text, bool negative, double *out) {
    pcs_text word = {text, text};
    while (pcs_lower(*word.end) >= 'a' && pcs_lower(*word.end) <= 'z') {
        word.end++;
    }
    bool infinite = pcs_text_among(word, "inf infinity");
    double infinity = negative ? -INFINITY : INFINITY;
    *out = infinite ? infinity : NAN;
    return infinite || pcs_text_among(word, "nan") ? word.end : NULL;
}

PCS_INLINE const char *scan_digits(const char *at, uint64_t *value) {
    for (; pcs_is_digit(*at); at++) {
        *value = *value * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

const char *pcs_scan_number(const pcsem_context *context, const char *text, unsigned allowed,
                            unsigned *seen, double *out) {
    bool negative = *text == '-';
    const char *start = text + (negative || *text == '+');
    uint64_t mantissa = 0;
    const char *at = scan_digits(start, &mantissa);
    ptrdiff_t digits = at - start;
    ptrdiff_t exponent = 0;
    unsigned mark =
        allowed & ((*at == '.' ? PCS_DECIMAL_POINT : 0U) | (*at == ',' ? PCS_DECIMAL_COMMA : 0U));
    if (mark) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, &mantissa);
        exponent = fraction - at;
        digits -= exponent;
    }
    if (digits == 0) {
        return scan_word(start, negative, out);
    }
    *seen |= mark;
    if ((*at == 'e' || *at == 'E') && pcs_is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        const char *power_start = at + 1 + !pcs_is_digit(at[1]);
        uint64_t power = 0;
        const char *end = scan_digits(power_start, &power);
        power = end - power_start > 4 ? INT32_MAX : power;
        exponent += at[1] == '-' ? -(ptrdiff_t)power : (ptrdiff_t)power;
        at = end;
    }
    if (digits > MOST_DIGITS || mantissa >> DBL_MANT_DIG || labs(exponent) > LARGEST_POWER) {
        return scan_slowly(context, text, (size_t)(at - text), out);
    }
    double value = (double)(int64_t)mantissa;
    value = exponent < 0 ? value / POWERS[-exponent] : value * POWERS[exponent];
    *out = negative ? -value : value;
    return at;
}

bool pcs_parse_number(const pcsem_context *context, pcs_text text, unsigned allowed, double *out) {
    /* A copy, since what follows a cell could continue the number. */
    char copy[LONGEST_NUMBER];
    size_t length = pcs_length(text);
    if (length >= sizeof copy) {
        return false;
    }
    memcpy(copy, text.begin, length);
    copy[length] = '\0';
    unsigned seen = 0;
    return pcs_scan_number(context, copy, allowed, &seen, out) == copy + length;
}

bool pcs_parse_count(pcs_text text, uint64_t *out) {
    *out = 0;
    for (const char *at = text.begin; at < text.end; at++) {
        if (!pcs_is_digit(*at) || __builtin_mul_overflow(*out, 10, out) ||
            __builtin_add_overflow(*out, *at - '0', out)) {
            return false;
        }
    }
    return text.begin < text.end;
}

bool pcs_store_value(double value, pcsem_type type, uint8_t *out) {
    if (type == PCSEM_FLOAT64) {
        memcpy(out, &value, sizeof value);
    } else if (type == PCSEM_FLOAT32) {
        float narrow = (float)value;
        memcpy(out, &narrow, sizeof narrow);
    } else if (pcs_field_holds(&(pcs_field){.type = type}, value)) {
        uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        for (size_t i = pcs_type_size(type); i > 0; i--, bits >>= 8) {
            *out++ = (uint8_t)bits;
        }
    } else {
        return false;
    }
    return true;
}

bool pcs_parse_value(const pcsem_context *context, pcs_text text, pcsem_type type, uint8_t *out) {
    bool negative = text.begin < text.end && *text.begin == '-' && type == PCSEM_INT64;
    uint64_t whole = 0;
    if ((type == PCSEM_INT64 || type == PCSEM_UINT64) &&
        pcs_parse_count((pcs_text){text.begin + negative, text.end}, &whole)) {
        uint64_t bits = negative ? 0 - whole : whole;
        memcpy(out, &bits, sizeof bits);
        return type == PCSEM_UINT64 || whole <= (uint64_t)INT64_MAX + negative;
    }
    double value = 0;
    return pcs_parse_number(context, text, PCS_DECIMAL_POINT, &value) &&
           pcs_store_value(value, type, out);
}

static size_t print_fixed(uint64_t digits, size_t decimals, bool negative, char *out) {
    char reversed[PCS_NUMBER_SIZE];
    size_t count = 0;
    for (; digits > 0 || count <= decimals; digits /= 10) {
        reversed[count++] = (char)('0' + digits % 10);
    }
    size_t length = 0;
    if (negative) {
        out[length++] = '-';
    }
    for (; count > 0; count--) {
        if (count == decimals) {
            out[length++] = '.';
        }
        out[length++] = reversed[count - 1];
    }
    return length;
}

size_t pcs_print_value(const pcsem_context *context, const pcs_field *field, size_t point,
                       char out[PCS_NUMBER_SIZE]) {
    pcsem_type type = pcs_field_type(field);
    if (type == PCSEM_INT64 || type == PCSEM_UINT64) {
        uint64_t bits = 0;
        memcpy(&bits, field->data + point * field->stride, sizeof bits);
        bool negative = type == PCSEM_INT64 && bits > INT64_MAX;
        return print_fixed(negative ? 0 - bits : bits, 0, negative, out);
    }
    double value = 0;
    pcs_field_load(field, point, 1, &value);
    double size = fabs(value);
    /* A scaled integer stands for a short decimal, which the scaling misses by a rounding or two.
     */
    double slack = field->scale != 0 ? 2 * DBL_EPSILON * (size + fabs(field->offset)) : 0;
    for (size_t decimals = 0; decimals <= MOST_DIGITS && size * POWERS[decimals] < 0x1p52;
         decimals++) {
        int64_t digits = (int64_t)(size * POWERS[decimals] + 0.5);
        double read = (double)digits / POWERS[decimals];
        if (type == PCSEM_FLOAT32 ? (float)read == (float)size : fabs(read - size) <= slack) {
            return print_fixed((uint64_t)digits, decimals, signbit(value) != 0, out);
        }
    }
    return (size_t)pcs_format(context, out, PCS_NUMBER_SIZE, "%.*g",
                              type == PCSEM_FLOAT32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                              isnan(value) ? NAN : value);
}
