// A reader and an interpreter for the part of PTX that simple kernels compile to.

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

// The parts of an instruction's name that mean something here: the operations, then their modifiers.
#define WORDS(X)                                                                                       \
    X(mov) X(ld) X(st) X(cvt) X(cvta) X(atom) X(red) X(setp) X(selp) X(bra) X(bar) X(call) X(ret)      \
    X(trap) X(add) X(sub) X(mul) X(mad) X(fma) X(div) X(rem) X(min) X(max) X(abs) X(neg) X(sqrt)       \
    X(rcp) X(and) X(or) X(xor) X(not) X(shl) X(shr) X(bfe) X(bfi) X(tex) X(suld) X(sust)               \
    X(param) X(local) X(shared) X(to) X(hi) X(wide) X(rni) X(rzi) X(rmi) X(rpi) X(a1d) X(a2d)          \
    X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num) X(nan)
#define AS_ENUM(word) w_##word,
typedef enum { w_unknown, WORDS(AS_ENUM) WORD_COUNT } Word;

typedef struct {
    char kind; // b, u, s or f
    int bits;
} Type;

// A Symbol is a register, or else a constant: a number, a label's place or a variable's address.
typedef struct Symbol {
    const char *name;
    bool constant;
    uint64_t value; // for a register, its index
    size_t bytes;   // of a variable
    struct Symbol *next;
} Symbol;

// The registers that every kernel has. Each of the first four is followed by its y and z.
enum { TID = 0, NTID = 3, CTAID = 6, NCTAID = 9, GLOBALTIMER = 12, SPECIAL_REGISTERS };

// An Operand is one symbol, a vector of them, or an address.
typedef struct {
    Symbol *lanes[4];
    int count;
    int64_t offset;
    Symbol *handle; // of an image, whose coordinates the lanes then are
} Operand;

typedef struct {
    const char *name;
    Word operation;
    Word last; // for atom and setp, the modifier that says what they do
    bool has[WORD_COUNT];
    Type type, from; // cvt has both
    Symbol *guard;
    bool negated;
    Operand operands[5];
} Instruction;

// Dynamic shared memory starts where static shared memory must end.
enum { STATIC_SHARED_LIMIT = 48 << 10, MAX_PARAMS = 64 };

// A Kernel's parameters and local variables lie in a frame, of which each thread has a copy.
typedef struct Kernel {
    const char *name;
    Symbol *symbols, *params[MAX_PARAMS];
    Instruction *code;
    int length, paramCount, registers, maxThreads;
    size_t frameBytes, sharedBytes, dynamicSharedLimit;
    struct Kernel *next;
} Kernel;

typedef struct {
    Symbol *variables;
    Kernel *kernels;
    size_t sharedBytes;
    struct Block *blocks; // all that it has allocated
} Module;

Module *readModule(const char *text);
void freeModule(Module *module);
Symbol *findSymbol(Symbol *list, const char *name);

typedef struct {
    const Kernel *kernel;
    unsigned grid[3], block[3], sharedBytes;
    void **args;
} Launch;

// run runs a whole launch, and returns the fault that ended it, if any.
CUresult run(const Launch *launch);

// An Image is an array, or a texture or surface object on an array or on linear memory.
typedef struct {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    char *texels;
    CUDA_TEXTURE_DESC modes;
    bool linearMemory;
} Image;

size_t texelBytes(const Image *image);

// sample reads a texture at coordinates, as a card does: linear filtering has weights of 8 bits.
void sample(const Image *image, const double at[3], int layer, uint64_t channels[4]);

// surfaceAt returns the memory at a surface's coordinates, whose first counts bytes, or NULL if it is outside.
char *surfaceAt(const Image *image, const int at[3], size_t bytes);

double fromHalf(uint64_t bits);

// The driver provides these.
const Image *findImage(uint64_t handle, bool surface);
void *heapAllocate(size_t bytes);
bool isDeviceMemory(uint64_t address, size_t bytes);
uint64_t nanoseconds(void);

static inline bool within(uint64_t address, size_t bytes, uint64_t start, size_t size) {
    return address >= start && bytes <= size && address - start <= size - bytes;
}
