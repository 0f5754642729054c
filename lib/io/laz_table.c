/* The table of a LAZ file's chunks. Each number is stored as its difference d from the one before:
 * first the bit length k of (d > 0 ? d - 1 : -d), then d's place among the 2^k differences of that
 * length, whose top eight bits are modelled and whose rest are raw.
 *
 * The symbols go through an adaptive range coder: a symbol narrows the interval [base, base +
 * length) in proportion to how often it has come. One walk does both directions. */
#include "io/laz.h"

#include <string.h>

enum {
    SHORTEST_INTERVAL = 1 << 24,
    SYMBOL_PRECISION = 15,
    BIT_PRECISION = 13,
    MODELLED_BITS = 8,
    WIDEST_RAW = 19,
    LENGTHS = 33
};

typedef struct model {
    uint32_t symbols;
    uint32_t total;
    uint32_t cycle; /* The shares are recomputed after this many symbols. */
    uint32_t until_update;
    uint16_t counts[1 << MODELLED_BITS];
    uint16_t starts[1 << MODELLED_BITS];
} model;

typedef struct coder {
    pcs_buffer *out; /* NULL when decoding. */
    size_t out_start;
    pcs_bytes in;
    size_t position;
    uint32_t base; /* When decoding, the input's offset into the interval. */
    uint32_t length;
    model lengths[2];
    model places[LENGTHS]; /* The first is for the differences 0 and 1, as one bit. */
} coder;

static void update_symbols(model *odds) {
    odds->total += odds->cycle;
    if (odds->total > 1U << SYMBOL_PRECISION) {
        odds->total = 0;
        for (size_t i = 0; i < odds->symbols; i++) {
            odds->counts[i] = (uint16_t)((odds->counts[i] + 1) / 2);
            odds->total += odds->counts[i];
        }
    }
    uint32_t scale = 0x80000000U / PCS_MAX(odds->total, 1U);
    uint32_t sum = 0;
    for (size_t i = 0; i < odds->symbols; i++) {
        odds->starts[i] = (uint16_t)(scale * sum >> (31 - SYMBOL_PRECISION));
        sum += odds->counts[i];
    }
    odds->cycle = PCS_MIN(5 * odds->cycle / 4, 8 * (odds->symbols + 6));
    odds->until_update = odds->cycle;
}

static void update_bit(model *odds) {
    odds->total += odds->cycle;
    if (odds->total > 1U << BIT_PRECISION) {
        odds->counts[0] = (uint16_t)((odds->counts[0] + 1) / 2);
        odds->total = (odds->total + 1) / 2;
        odds->total += odds->total == odds->counts[0];
    }
    odds->starts[1] =
        (uint16_t)(odds->counts[0] * (0x80000000U / odds->total) >> (31 - BIT_PRECISION));
    odds->cycle = PCS_MIN(5 * odds->cycle / 4, 64U);
    odds->until_update = odds->cycle;
}

static void start_model(model *odds, uint32_t symbols) {
    *odds = (model){.symbols = symbols, .cycle = symbols};
    for (size_t i = 0; i < symbols; i++) {
        odds->counts[i] = 1;
    }
    update_symbols(odds);
    odds->cycle = (symbols + 6) / 2;
    odds->until_update = odds->cycle;
}

static void start_coder(coder *range) {
    range->length = UINT32_MAX;
    start_model(&range->lengths[0], LENGTHS);
    start_model(&range->lengths[1], LENGTHS);
    range->places[0] = (model){2, 2, 4, 4, {1, 1}, {0, 1 << (BIT_PRECISION - 1)}};
    for (uint32_t bits = 1; bits < LENGTHS; bits++) {
        start_model(&range->places[bits], 1U << PCS_MIN(bits, (uint32_t)MODELLED_BITS));
    }
}

static void shift_byte(coder *range) {
    uint8_t byte = (uint8_t)(range->base >> 24);
    if (range->out) {
        pcs_buffer_append(range->out, &byte, 1);
    }
    range->base <<= 8;
    range->base |= range->position < range->in.size ? range->in.data[range->position] : 0;
    range->position++;
}

static void narrow(coder *range, uint32_t start, uint32_t length) {
    if (!range->out) {
        range->base -= start;
    } else if (__builtin_add_overflow(range->base, start, &range->base)) {
        for (size_t i = range->out->size; i > range->out_start && ++range->out->data[--i] == 0;) {
        }
    }
    for (range->length = length; range->length < SHORTEST_INTERVAL; range->length <<= 8) {
        shift_byte(range);
    }
}

static uint32_t code_symbol(coder *range, model *odds, uint32_t symbol) {
    bool is_bit = odds == range->places;
    uint32_t unit = range->length >> (is_bit ? BIT_PRECISION : SYMBOL_PRECISION);
    if (!range->out) {
        for (symbol = odds->symbols - 1; odds->starts[symbol] * unit > range->base;) {
            symbol--;
        }
    }
    uint32_t start = odds->starts[symbol] * unit;
    uint32_t end = symbol + 1 < odds->symbols ? odds->starts[symbol + 1] * unit : range->length;
    narrow(range, start, end - start);
    odds->counts[symbol]++;
    if (--odds->until_update == 0) {
        (is_bit ? update_bit : update_symbols)(odds);
    }
    return symbol;
}

static uint32_t code_raw(coder *range, uint32_t bits, uint32_t value) {
    uint32_t result = 0;
    for (uint32_t done = 0; done < bits;) {
        uint32_t width = bits - done > WIDEST_RAW ? 16 : bits - done;
        uint32_t unit = range->length >> width;
        uint32_t part = (range->out ? value >> done : range->base / unit) & ((1U << width) - 1);
        narrow(range, part * unit, unit);
        result |= part << done;
        done += width;
    }
    return result;
}

static uint32_t code_number(coder *range, size_t kind, uint32_t previous, uint32_t value) {
    uint32_t difference = value - previous;
    bool positive = (int32_t)difference > 0;
    uint32_t size = positive ? difference - 1 : 0 - difference;
    uint32_t bits = size > 0 ? 32 - (uint32_t)__builtin_clz(size) : 0;
    bits = code_symbol(range, &range->lengths[kind], bits);
    if (bits == 0 || bits >= 32) {
        return previous + (bits == 0 ? code_symbol(range, range->places, difference) : 1U << 31);
    }
    uint32_t last = (1U << bits) - 1;
    uint32_t raw = bits > MODELLED_BITS ? bits - MODELLED_BITS : 0;
    uint32_t place = positive ? difference - 1 : difference + last;
    uint32_t high = code_symbol(range, &range->places[bits], place >> raw);
    place = high << raw | code_raw(range, raw, place);
    return previous + (place > last / 2 ? place + 1 : place - last);
}

static void code_chunks(coder *range, bool with_points, pcs_laz_chunk *chunks, size_t count) {
    pcs_laz_chunk previous = {0};
    for (size_t i = 0; i < count; i++) {
        if (with_points) {
            chunks[i].points = code_number(range, 0, previous.points, chunks[i].points);
        }
        chunks[i].bytes = code_number(range, 1, previous.bytes, chunks[i].bytes);
        previous = chunks[i];
    }
}

void pcs_laz_table_encode(pcs_buffer *out, pcs_laz_chunk *chunks, size_t count) {
    coder range = {.out = out, .out_start = out->size};
    start_coder(&range);
    code_chunks(&range, false, chunks, count);
    /* A decoder reads four bytes ahead; the interval's own start is such a number. */
    for (size_t i = 0; count > 0 && i < sizeof range.base; i++) {
        shift_byte(&range);
    }
}

bool pcs_laz_table_decode(pcs_bytes in, bool with_points, pcs_laz_chunk *chunks, size_t count) {
    coder range = {.in = in};
    start_coder(&range);
    for (size_t i = 0; i < sizeof range.base; i++) {
        shift_byte(&range);
    }
    memset(chunks, 0, count * sizeof *chunks);
    code_chunks(&range, with_points, chunks, count);
    return range.position <= in.size;
}
