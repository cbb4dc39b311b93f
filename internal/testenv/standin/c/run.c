// Runs PTX, one block at a time and one thread at a time, each until it ends or meets a barrier.

#include "ptx.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Launch *launch;
    uint64_t *registers;
    char *frame, *shared;
    int next;
    CUresult fault;
} Thread;

// fit cuts a value to a type's width, and extends the sign of a signed one.
static uint64_t fit(uint64_t value, Type type) {
    int spare = 64 - type.bits;
    if (type.kind == 's') return (int64_t)(value << spare) >> spare;
    return value << spare >> spare;
}

double fromHalf(uint64_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

static uint64_t toHalf(double value) {
    if (isnan(value)) return 0x7fff;
    double size = fmin(fabs(value), 65536); // which becomes infinity
    int exponent = ilogb(fmax(size, 0x1p-14));
    uint64_t bits = ((exponent + 14) << 10) + (uint64_t)rint(ldexp(size, 10 - exponent));
    return signbit(value) ? bits | 0x8000 : bits;
}

typedef union {
    uint64_t bits;
    float f32;
    double f64;
} Real;

static double toReal(uint64_t bits, Type type) {
    if (type.bits == 16) return fromHalf(bits);
    Real real = {.bits = bits};
    return type.bits == 32 ? real.f32 : real.f64;
}

static uint64_t fromReal(double value, Type type) {
    if (type.bits == 16) return toHalf(value);
    Real real = {.bits = 0};
    if (type.bits == 32) real.f32 = value;
    else real.f64 = value;
    return real.bits;
}

static uint64_t unsupported(Thread *t, const Instruction *in) {
    fprintf(stderr, "the stand-in driver cannot run %s, in %s\n", in->name, t->launch->kernel->name);
    t->fault = CUDA_ERROR_ILLEGAL_INSTRUCTION;
    return 0;
}

static uint64_t get(Thread *t, const Symbol *symbol) {
    if (!symbol) return 0;
    if (symbol->constant) return symbol->value;
    return symbol->value == GLOBALTIMER ? nanoseconds() : t->registers[symbol->value];
}

static uint64_t operand(Thread *t, const Instruction *in, int i) { return get(t, in->operands[i].lanes[0]); }

// onReals works in double, which rounds a float's sum, product, quotient and root as float does.
static uint64_t onReals(Thread *t, const Instruction *in, Word operation, const uint64_t inputs[]) {
    Type type = in->type;
    double a = toReal(inputs[0], type), b = toReal(inputs[1], type), c = toReal(inputs[2], type);
    switch (operation) {
    case w_add: return fromReal(a + b, type);
    case w_sub: return fromReal(a - b, type);
    case w_mul: return fromReal(a * b, type);
    case w_div: return fromReal(a / b, type);
    case w_fma: return fromReal(type.bits == 32 ? fmaf(a, b, c) : fma(a, b, c), type);
    case w_min: return fromReal(fmin(a, b), type);
    case w_max: return fromReal(fmax(a, b), type);
    case w_abs: return fromReal(fabs(a), type);
    case w_neg: return fromReal(-a, type);
    case w_rcp: return fromReal(1 / a, type);
    case w_sqrt: return fromReal(sqrt(a), type);
    default: return unsupported(t, in);
    }
}

// exact returns the number that some bits stand for in an integer type.
static __int128 exact(uint64_t bits, Type type) {
    if (type.kind == 's') return (int64_t)fit(bits, type);
    return fit(bits, type);
}

// onIntegers may leave bits above the result's width: every reader cuts them off.
static uint64_t onIntegers(Thread *t, const Instruction *in, Word operation, const uint64_t inputs[]) {
    __int128 a = exact(inputs[0], in->type), b = exact(inputs[1], in->type);
    uint64_t product = (unsigned __int128)a * b >> (in->has[w_hi] ? in->type.bits : 0);
    int shift = (uint32_t)inputs[1] < 64 ? (uint32_t)inputs[1] : 64;
    switch (operation) {
    case w_add: return a + b;
    case w_sub: return a - b;
    case w_mul: return product;
    case w_mad: return product + inputs[2];
    case w_div: return b ? a / b : -1;
    case w_rem: return b ? a % b : -1;
    case w_min: return a < b ? a : b;
    case w_max: return a > b ? a : b;
    case w_abs: return a < 0 ? -a : a;
    case w_neg: return -a;
    case w_and: return a & b;
    case w_or: return a | b;
    case w_xor: return a ^ b;
    case w_not: return ~a;
    case w_shl: return (unsigned __int128)a << shift;
    case w_shr: return a >> shift;
    case w_bfe: return fit(a >> shift, (Type){in->type.kind, (uint8_t)inputs[2]});
    case w_bfi: {
        uint64_t mask = fit(-1, (Type){'b', (uint8_t)inputs[3]}) << (uint8_t)inputs[2];
        return (b & ~mask) | (a << (uint8_t)inputs[2] & mask);
    }
    default: return unsupported(t, in);
    }
}

static uint64_t calculate(Thread *t, const Instruction *in, Word operation, const uint64_t inputs[]) {
    return in->type.kind == 'f' ? onReals(t, in, operation, inputs) : onIntegers(t, in, operation, inputs);
}

static bool compare(Thread *t, const Instruction *in, uint64_t a, uint64_t b) {
    bool less = exact(a, in->type) < exact(b, in->type);
    bool equal = exact(a, in->type) == exact(b, in->type);
    bool greater = !less && !equal;
    if (in->type.kind == 'f') {
        less = toReal(a, in->type) < toReal(b, in->type);
        equal = toReal(a, in->type) == toReal(b, in->type);
        greater = toReal(a, in->type) > toReal(b, in->type);
    }
    switch (in->last) {
    case w_eq: return equal;
    case w_ne: return less || greater;
    case w_lt: return less;
    case w_le: return less || equal;
    case w_gt: return greater;
    case w_ge: return greater || equal;
    case w_equ: return !less && !greater;
    case w_neu: return !equal;
    case w_ltu: return !greater && !equal;
    case w_leu: return !greater;
    case w_gtu: return !less && !equal;
    case w_geu: return !less;
    case w_num: return less || equal || greater;
    case w_nan: return !less && !equal && !greater;
    default: return unsupported(t, in);
    }
}

static uint64_t convert(const Instruction *in, uint64_t bits) {
    if (in->from.kind != 'f') {
        __int128 whole = exact(bits, in->from);
        if (in->type.kind != 'f') return fit(whole, in->type);
        return fromReal(in->type.bits == 32 ? (float)whole : (double)whole, in->type);
    }
    double value = toReal(bits, in->from);
    if (in->has[w_rni]) value = rint(value);
    if (in->has[w_rzi]) value = trunc(value);
    if (in->has[w_rmi]) value = floor(value);
    if (in->has[w_rpi]) value = ceil(value);
    return in->type.kind == 'f' ? fromReal(value, in->type) : fit((__int128)value, in->type);
}

// base returns the host's address of an instruction's space.
static uint64_t base(Thread *t, const Instruction *in) {
    if (in->has[w_shared]) return (uintptr_t)t->shared;
    if (in->has[w_param] || in->has[w_local]) return (uintptr_t)t->frame;
    return 0;
}

// locate returns the memory that an operand addresses, or NULL after a fault.
static char *locate(Thread *t, const Instruction *in, int i, size_t bytes) {
    const Kernel *kernel = t->launch->kernel;
    uint64_t address = operand(t, in, i) + in->operands[i].offset;
    if (in->has[w_shared]) address = (uint32_t)address;
    if (address % bytes) {
        t->fault = CUDA_ERROR_MISALIGNED_ADDRESS;
        return NULL;
    }
    address += base(t, in);
    uint64_t shared = (uintptr_t)t->shared;
    bool valid = within(address, bytes, (uintptr_t)t->frame, kernel->frameBytes) ||
                 within(address, bytes, shared, kernel->sharedBytes) ||
                 within(address, bytes, shared + STATIC_SHARED_LIMIT, t->launch->sharedBytes) ||
                 isDeviceMemory(address, bytes);
    if (!valid) t->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    return valid ? (char *)address : NULL;
}

static void load(Thread *t, const Instruction *in) {
    const Operand *to = &in->operands[0];
    size_t bytes = in->type.bits / 8;
    char *memory = locate(t, in, 1, bytes * to->count);
    for (int i = 0; memory && i < to->count; i++) {
        uint64_t value = 0;
        memcpy(&value, memory + i * bytes, bytes);
        t->registers[to->lanes[i]->value] = fit(value, in->type);
    }
}

static void store(Thread *t, const Instruction *in) {
    const Operand *from = &in->operands[1];
    size_t bytes = in->type.bits / 8;
    char *memory = locate(t, in, 0, bytes * from->count);
    for (int i = 0; memory && i < from->count; i++) {
        uint64_t value = get(t, from->lanes[i]);
        memcpy(memory + i * bytes, &value, bytes);
    }
}

// update does an atomic operation on the address in operand i, and returns what was there.
static uint64_t update(Thread *t, const Instruction *in, int i) {
    size_t bytes = in->type.bits / 8;
    char *memory = locate(t, in, i, bytes);
    if (!memory) return 0;
    uint64_t inputs[4] = {0, operand(t, in, i + 1)};
    memcpy(&inputs[0], memory, bytes);
    uint64_t result = calculate(t, in, in->last, inputs);
    memcpy(memory, &result, bytes);
    return inputs[0];
}

// move also packs lanes into one register, and unpacks them.
static void move(Thread *t, const Instruction *in) {
    const Operand *to = &in->operands[0], *from = &in->operands[1];
    Type lane = {'b', in->type.bits / from->count};
    uint64_t value = 0;
    for (int i = 0; i < from->count; i++) value |= fit(get(t, from->lanes[i]), lane) << i * lane.bits;
    for (int i = 0; i < to->count; i++) t->registers[to->lanes[i]->value] = value >> i * in->type.bits / to->count;
}

// print does a call of vprintf whose format has only %d.
static void print(Thread *t, const Instruction *in) {
    Symbol *const *params = in->operands[2].lanes;
    const char *format = *(char **)(t->frame + params[0]->value);
    const int *values = *(int **)(t->frame + params[1]->value);
    for (; *format; format++) {
        if (*format != '%') putchar(*format);
        else if (*++format == 'd') printf("%d", *values++);
        else unsupported(t, in);
    }
    fflush(stdout);
}

// call calls vprintf, malloc or free, which gives nothing back to the heap. No other function can be called.
static void call(Thread *t, const Instruction *in) {
    const Operand *operands = in->operands;
    const char *callee = operands[operands[2].count ? 1 : 0].lanes[0]->name;
    if (!strcmp(callee, "vprintf")) print(t, in);
    else if (!strcmp(callee, "malloc")) {
        size_t bytes = *(size_t *)(t->frame + operands[2].lanes[0]->value);
        *(void **)(t->frame + operands[0].lanes[0]->value) = heapAllocate(bytes);
    } else if (strcmp(callee, "free")) unsupported(t, in);
}

static bool isLayered(const Instruction *in) { return in->has[w_a1d] || in->has[w_a2d]; }

// imageOf returns the image that an address names, or NULL after a fault.
static const Image *imageOf(Thread *t, const Instruction *in, const Operand *address) {
    const Image *image = findImage(get(t, address->handle), in->operation != w_tex);
    bool fetches = in->operation == w_tex && in->from.kind == 's';
    bool layered = image && image->shape.Flags & CUDA_ARRAY3D_LAYERED;
    if (image && image->linearMemory == fetches && layered == isLayered(in)) return image;
    t->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    return NULL;
}

static void readTexture(Thread *t, const Instruction *in) {
    const Operand *address = &in->operands[1];
    const Image *image = imageOf(t, in, address);
    if (!image) return;
    int first = isLayered(in);
    double at[3] = {0};
    for (int axis = 0; axis < 3 && first + axis < address->count; axis++) {
        uint64_t bits = get(t, address->lanes[first + axis]);
        at[axis] = in->from.kind == 'f' ? toReal(bits, in->from) : (int32_t)bits;
    }
    uint64_t channels[4];
    sample(image, at, first ? (int32_t)get(t, address->lanes[0]) : 0, channels);
    for (int i = 0; i < 4; i++) t->registers[in->operands[0].lanes[i]->value] = channels[i];
}

static void useSurface(Thread *t, const Instruction *in) {
    bool stores = in->operation == w_sust;
    const Operand *address = &in->operands[!stores], *data = &in->operands[stores];
    const Image *image = imageOf(t, in, address);
    if (!image) return;
    int first = isLayered(in), at[3] = {0};
    for (int axis = 0; axis < 3 && first + axis < address->count; axis++) at[axis] = get(t, address->lanes[first + axis]);
    if (first) at[2] = get(t, address->lanes[0]);
    size_t bytes = in->type.bits / 8;
    char *memory = surfaceAt(image, at, bytes * data->count);
    if (!memory) t->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    for (int i = 0; memory && i < data->count; i++) {
        uint64_t value = stores ? get(t, data->lanes[i]) : 0;
        if (stores) memcpy(memory + i * bytes, &value, bytes);
        else t->registers[data->lanes[i]->value] = *(uint64_t *)memcpy(&value, memory + i * bytes, bytes);
    }
}

// evaluate returns the result of an instruction that has one.
static uint64_t evaluate(Thread *t, const Instruction *in) {
    uint64_t inputs[4];
    for (int i = 0; i < 4; i++) inputs[i] = operand(t, in, i + 1);
    switch (in->operation) {
    case w_cvt: return convert(in, inputs[0]);
    case w_cvta: return in->has[w_to] ? inputs[0] - base(t, in) : inputs[0] + base(t, in);
    case w_atom: return update(t, in, 1);
    case w_setp: return compare(t, in, inputs[0], inputs[1]);
    case w_selp: return inputs[2] & 1 ? inputs[0] : inputs[1];
    default: return calculate(t, in, in->operation, inputs);
    }
}

// resume runs a thread, and reports whether it stopped at a barrier.
static bool resume(Thread *t) {
    const Kernel *kernel = t->launch->kernel;
    while (t->next < kernel->length && !t->fault) {
        const Instruction *in = &kernel->code[t->next++];
        if (in->guard && (get(t, in->guard) & 1) == in->negated) continue;
        switch (in->operation) {
        case w_unknown: unsupported(t, in); break;
        case w_bar: return true;
        case w_ret: t->next = kernel->length; break;
        case w_bra: t->next = operand(t, in, 0); break;
        case w_trap: t->fault = CUDA_ERROR_LAUNCH_FAILED; break;
        case w_call: call(t, in); break;
        case w_tex: readTexture(t, in); break;
        case w_suld:
        case w_sust: useSurface(t, in); break;
        case w_mov: move(t, in); break;
        case w_ld: load(t, in); break;
        case w_st: store(t, in); break;
        case w_red: update(t, in, 0); break;
        default: t->registers[in->operands[0].lanes[0]->value] = evaluate(t, in);
        }
    }
    return false;
}

// place sets the registers that give a position among some sizes, and those sizes.
static void place(uint64_t *position, uint64_t *sizes, uint64_t index, const unsigned shape[3]) {
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = index % shape[axis];
        sizes[axis] = shape[axis];
        index /= shape[axis];
    }
}

static CUresult runBlock(const Launch *launch, uint64_t block, Thread *threads, int count) {
    const Kernel *kernel = launch->kernel;
    for (int i = 0; i < count; i++) {
        Thread *t = &threads[i];
        t->next = 0;
        place(t->registers + TID, t->registers + NTID, i, launch->block);
        place(t->registers + CTAID, t->registers + NCTAID, block, launch->grid);
        for (int p = 0; p < kernel->paramCount; p++)
            memcpy(t->frame + kernel->params[p]->value, launch->args[p], kernel->params[p]->bytes);
    }
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (int i = 0; i < count; i++) {
            waiting |= resume(&threads[i]);
            if (threads[i].fault) return threads[i].fault;
        }
    }
    return CUDA_SUCCESS;
}

CUresult run(const Launch *launch) {
    int count = launch->block[0] * launch->block[1] * launch->block[2];
    char *shared = malloc(STATIC_SHARED_LIMIT + launch->sharedBytes);
    Thread *threads = calloc(count, sizeof *threads);
    for (int i = 0; i < count; i++) {
        threads[i] = (Thread){
            .launch = launch,
            .registers = calloc(launch->kernel->registers, sizeof(uint64_t)),
            .frame = calloc(launch->kernel->frameBytes, 1),
            .shared = shared,
        };
    }
    CUresult fault = CUDA_SUCCESS;
    uint64_t blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    for (uint64_t block = 0; block < blocks && !fault; block++) fault = runBlock(launch, block, threads, count);
    for (int i = 0; i < count; i++) {
        free(threads[i].registers);
        free(threads[i].frame);
    }
    free(threads);
    free(shared);
    return fault;
}
