// Reads PTX. It trusts its input, which a real compiler wrote.

#include "ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Block {
    struct Block *next;
    _Alignas(16) char data[];
} Block;

typedef struct {
    const char *rest;
    char token[1024]; // empty at the end of the text
    Module *module;
    Kernel *kernel; // NULL between kernels
} Reader;

// allocate returns zeros that last as long as the module.
static void *allocate(Reader *r, size_t bytes) {
    Block *block = calloc(1, sizeof(Block) + bytes);
    block->next = r->module->blocks;
    r->module->blocks = block;
    return block->data;
}

void freeModule(Module *module) {
    for (Kernel *kernel = module->kernels; kernel; kernel = kernel->next) free(kernel->code);
    while (module->blocks) {
        Block *block = module->blocks;
        module->blocks = block->next;
        free(block);
    }
    free(module);
}

static const char *keep(Reader *r, const char *text) { return strcpy(allocate(r, strlen(text) + 1), text); }

static bool inWord(char c) { return isalnum(c) || (c && strchr("_$%.-", c)); }

// advance moves to the next word or mark.
static void advance(Reader *r) {
    r->rest += strspn(r->rest, " \t\r\n");
    while (!strncmp(r->rest, "//", 2)) {
        r->rest += strcspn(r->rest, "\n");
        r->rest += strspn(r->rest, " \t\r\n");
    }
    size_t length = 0;
    while (inWord(r->rest[length]) && length < sizeof r->token - 1) length++;
    if (length == 0 && *r->rest) length = 1;
    memcpy(r->token, r->rest, length);
    r->token[length] = 0;
    r->rest += length;
}

static bool at(Reader *r, const char *token) { return !strcmp(r->token, token); }

// before reports whether there is more to read, and the given token has not come.
static bool before(Reader *r, const char *token) { return *r->token && !at(r, token); }

static bool accept(Reader *r, const char *token) {
    bool found = at(r, token);
    if (found) advance(r);
    return found;
}

static void skipPast(Reader *r, const char *token) {
    while (before(r, token)) advance(r);
    advance(r);
}

static void skipLine(Reader *r) {
    r->rest += strcspn(r->rest, "\n");
    advance(r);
}

// skipDefinition skips a prototype, or all up to the end of a body.
static void skipDefinition(Reader *r) {
    while (before(r, "{") && !at(r, ";")) advance(r);
    int depth = 0;
    do {
        depth += at(r, "{") - at(r, "}");
        advance(r);
    } while (depth > 0 && *r->token);
}

static bool atNumber(Reader *r) { return isdigit(*r->token) || *r->token == '-'; }

// number reads an integer, or the bits of a float, as in 0f3F800000.
static uint64_t number(Reader *r) {
    bool bits = r->token[0] == '0' && r->token[1] && strchr("fFdD", r->token[1]);
    uint64_t value = bits ? strtoull(r->token + 2, NULL, 16) : strtoull(r->token, NULL, 0);
    advance(r);
    return value;
}

// typeNamed returns a type of no bits for a word that is not one.
static Type typeNamed(const char *word) {
    if (!strcmp(word, "pred")) return (Type){'b', 1};
    if (strchr("busf", word[0]) && isdigit(word[1])) return (Type){word[0], atoi(word + 1)};
    return (Type){0};
}

Symbol *findSymbol(Symbol *list, const char *name) {
    while (list && strcmp(list->name, name)) list = list->next;
    return list;
}

static Symbol *addSymbol(Reader *r, const char *name) {
    Symbol **list = r->kernel ? &r->kernel->symbols : &r->module->variables;
    Symbol *symbol = allocate(r, sizeof *symbol);
    symbol->name = keep(r, name);
    symbol->next = *list;
    *list = symbol;
    return symbol;
}

// named returns the symbol of a name. A new one is a register, until a label of that name comes.
static Symbol *named(Reader *r, const char *name) {
    Symbol *symbol = findSymbol(r->kernel->symbols, name);
    if (!symbol) symbol = findSymbol(r->module->variables, name);
    if (symbol) return symbol;
    symbol = addSymbol(r, name);
    symbol->value = r->kernel->registers++;
    return symbol;
}

// reserve returns the offset of some more bytes in a space.
static size_t reserve(size_t *used, size_t bytes, size_t alignment) {
    size_t offset = (*used + alignment - 1) / alignment * alignment;
    *used = offset + bytes;
    return offset;
}

// readInitialValues fills a variable. It leaves out addresses, which twinbench reads only in the text.
static void readInitialValues(Reader *r, char *data, size_t elementBytes) {
    while (before(r, ";")) {
        if (!atNumber(r)) {
            advance(r);
            continue;
        }
        uint64_t value = number(r);
        memcpy(data, &value, elementBytes);
        data += elementBytes;
    }
}

// readVariable reads a declaration such as ".shared .align 4 .b8 name[16]".
static Symbol *readVariable(Reader *r) {
    bool shared = at(r, ".shared");
    bool inFrame = at(r, ".param") || at(r, ".local");
    size_t alignment = 1, elementBytes = 1;
    while (*r->token == '.') {
        if (accept(r, ".align")) {
            alignment = number(r);
            continue;
        }
        Type type = typeNamed(r->token + 1);
        if (type.bits) elementBytes = type.bits / 8;
        advance(r);
    }
    if (alignment < elementBytes) alignment = elementBytes;
    Symbol *variable = addSymbol(r, r->token);
    variable->constant = true;
    variable->bytes = elementBytes;
    advance(r);
    if (accept(r, "[")) {
        variable->bytes *= atNumber(r) ? number(r) : 0;
        skipPast(r, "]");
    }

    if (inFrame) {
        variable->value = reserve(&r->kernel->frameBytes, variable->bytes, alignment);
    } else if (shared && variable->bytes == 0) {
        variable->value = STATIC_SHARED_LIMIT;
    } else if (shared) {
        size_t *used = r->kernel ? &r->kernel->sharedBytes : &r->module->sharedBytes;
        variable->value = reserve(used, variable->bytes, alignment);
    } else {
        char *data = allocate(r, variable->bytes);
        variable->value = (uintptr_t)data;
        readInitialValues(r, data, elementBytes);
    }
    return variable;
}

static Symbol *readSymbol(Reader *r) {
    if (atNumber(r)) {
        Symbol *literal = allocate(r, sizeof *literal);
        *literal = (Symbol){.constant = true, .value = number(r)};
        return literal;
    }
    Symbol *symbol = named(r, r->token);
    advance(r);
    return symbol;
}

// readOperand reads a, [a+4], [image, {x, y}], {a, b} or (a, b).
static Operand readOperand(Reader *r) {
    Operand operand = {0};
    if (!accept(r, "[") && !accept(r, "{") && !accept(r, "(")) return (Operand){.lanes = {readSymbol(r)}, .count = 1};
    do {
        if (accept(r, "{")) operand = (Operand){.handle = operand.lanes[0]};
        operand.lanes[operand.count++] = readSymbol(r);
    } while (operand.count < 4 && accept(r, ","));
    if (operand.handle) advance(r);
    if (accept(r, "+")) operand.offset = number(r);
    advance(r);
    return operand;
}

static Word wordNamed(const char *name) {
#define AS_TEXT(word) #word,
    static const char *names[] = {"", WORDS(AS_TEXT)};
    for (Word word = 1; word < WORD_COUNT; word++)
        if (!strcmp(names[word], name)) return word;
    return w_unknown;
}

// decode takes a name such as "mul.wide.s32" apart, and spoils it.
static void decode(Instruction *in, char *name) {
    in->operation = wordNamed(strsep(&name, "."));
    while (name) {
        char *part = strsep(&name, ".");
        Type type = typeNamed(part);
        Word word = wordNamed(part);
        if (type.bits) in->from = type;
        if (!in->type.bits) in->type = type;
        if (word) in->last = word;
        in->has[word] = true;
    }
}

static void readInstruction(Reader *r) {
    Instruction in = {0};
    if (accept(r, "@")) {
        in.negated = accept(r, "!");
        in.guard = readSymbol(r);
    }
    in.name = keep(r, r->token);
    decode(&in, r->token);
    advance(r);
    for (int i = 0; i < 5 && before(r, ";"); i++) {
        in.operands[i] = readOperand(r);
        accept(r, ",");
    }
    skipPast(r, ";");
    Kernel *kernel = r->kernel;
    kernel->code = realloc(kernel->code, (kernel->length + 1) * sizeof in);
    kernel->code[kernel->length++] = in;
}

static bool atVariable(Reader *r) {
    return at(r, ".global") || at(r, ".const") || at(r, ".shared") || at(r, ".local") || at(r, ".param");
}

static void readStatement(Reader *r) {
    if (atVariable(r)) {
        readVariable(r);
        skipPast(r, ";");
    } else if (at(r, ".loc")) {
        skipLine(r);
    } else if (*r->token == '.') {
        skipPast(r, ";"); // registers need no declaration here
    } else if (*r->rest == ':') {
        Symbol *label = readSymbol(r);
        label->constant = true;
        label->value = r->kernel->length;
        advance(r);
    } else {
        readInstruction(r);
    }
}

// readHeading reads a kernel's parameters and launch bounds.
static void readHeading(Reader *r) {
    Kernel *kernel = r->kernel;
    while (before(r, "{") && !at(r, ";")) {
        if (at(r, ".param") && kernel->paramCount < MAX_PARAMS) {
            kernel->params[kernel->paramCount++] = readVariable(r);
        } else if (accept(r, ".maxntid")) {
            kernel->maxThreads = number(r);
            while (accept(r, ",")) kernel->maxThreads *= number(r);
        } else {
            advance(r);
        }
    }
}

static void readKernel(Reader *r) {
    static const char *special[SPECIAL_REGISTERS] = {
        "%tid.x",   "%tid.y",   "%tid.z",    "%ntid.x",   "%ntid.y",   "%ntid.z",         "%ctaid.x",
        "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%globaltimer_lo",
    };
    Kernel *kernel = allocate(r, sizeof *kernel);
    *kernel = (Kernel){
        .name = keep(r, r->token),
        .maxThreads = 1024,
        .sharedBytes = r->module->sharedBytes,
        .next = r->module->kernels,
    };
    r->kernel = kernel;
    for (int i = 0; i < SPECIAL_REGISTERS; i++) named(r, special[i]);
    readHeading(r);
    if (accept(r, ";")) { // only a prototype
        r->kernel = NULL;
        return;
    }
    r->module->kernels = kernel;
    int depth = 0;
    do {
        if (accept(r, "{")) depth++;
        else if (accept(r, "}")) depth--;
        else readStatement(r);
    } while (depth > 0 && *r->token);
    kernel->dynamicSharedLimit = STATIC_SHARED_LIMIT - kernel->sharedBytes;
    r->kernel = NULL;
}

Module *readModule(const char *text) {
    Reader r = {.rest = text, .module = calloc(1, sizeof(Module))};
    advance(&r);
    while (*r.token) {
        if (accept(&r, ".entry")) readKernel(&r);
        else if (at(&r, ".func") || at(&r, ".section")) skipDefinition(&r);
        else if (at(&r, ".file")) skipLine(&r);
        else if (atVariable(&r)) readVariable(&r);
        else advance(&r);
    }
    return r.module;
}
