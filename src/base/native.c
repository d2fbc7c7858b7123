#include "base/native.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/guard.h"
#include "base/memory.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef ElfW(Ehdr) Header;
typedef ElfW(Shdr) Section;
typedef ElfW(Phdr) Segment;
typedef ElfW(Sym) Symbol;

// The header of the program or library that holds this code, which the linker supplies.
extern const Header own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static const char DAMAGED[] = "it is cut short or damaged: build it again";

// Looking.

static bool holds(const PlushFile *file, uint64_t offset, uint64_t size)
{
    return offset <= plush_file_size(file) && size <= plush_file_size(file) - offset;
}

// Followed by a NUL. NULL if the file does not hold it.
static const void *read_table(PlushArena *arena, const PlushFile *file, uint64_t offset, uint64_t size)
{
    char *bytes = holds(file, offset, size) ? PLUSH_NEW(arena, char, size + 1) : NULL;
    return bytes && plush_file_read(file, offset, bytes, size, &(PlushError){0}) ? bytes : NULL;
}

static bool check_header(const Header *header, PlushError *error)
{
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return plush_error_set(error, "it is not a shared object for Linux");
    if (header->e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
        header->e_ident[EI_DATA] != own_header.e_ident[EI_DATA] || header->e_machine != own_header.e_machine)
        return plush_error_set(error, "it was built for another kind of processor");
    return header->e_type == ET_DYN || plush_error_set(error, "it is not a shared object: link it with -shared");
}

// The loader maps a segment without looking at the file's size, and the process dies on touching what is not there.
static bool has_every_segment(PlushArena *arena, const PlushFile *file, const Header *header)
{
    const Segment *segments = read_table(arena, file, header->e_phoff, header->e_phnum * sizeof *segments);
    for (size_t i = 0; segments && i < header->e_phnum; i++)
        if (!holds(file, segments[i].p_offset, segments[i].p_filesz))
            return false;
    return segments != NULL;
}

// The table that the loader uses.
typedef struct {
    const Symbol *items;
    size_t count;
    uint64_t offset;  // In the file.
    const char *text; // Their names.
    size_t text_size;
} Symbols;

static bool read_symbols(PlushArena *arena, const PlushFile *file, Symbols *symbols, PlushError *error)
{
    const Header *header = read_table(arena, file, 0, sizeof *header);
    if (!check_header(header, error))
        return false;
    const Section *sections = read_table(arena, file, header->e_shoff, header->e_shnum * sizeof *sections);
    if (!sections || !has_every_segment(arena, file, header))
        return plush_error_set(error, DAMAGED);
    for (const Section *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM || table->sh_link >= header->e_shnum)
            continue;
        const Section *strings = &sections[table->sh_link];
        const Symbol *items = read_table(arena, file, table->sh_offset, table->sh_size);
        const char *text = read_table(arena, file, strings->sh_offset, strings->sh_size);
        if (items && text) {
            *symbols = (Symbols){items, table->sh_size / sizeof *items, table->sh_offset, text, strings->sh_size};
            return true;
        }
    }
    return plush_error_set(error, DAMAGED);
}

bool native_variables(PlushArena *arena, const PlushFile *file, NameList *names, PlushError *error)
{
    Symbols symbols = {0};
    if (!read_symbols(arena, file, &symbols, error))
        return false;
    for (const Symbol *symbol = symbols.items; symbol < symbols.items + symbols.count; symbol++) {
        if (symbol->st_name >= symbols.text_size)
            return plush_error_set(error, DAMAGED);
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
            LIST_PUSH(arena, names, symbols.text + symbol->st_name);
    }
    return true;
}

// Loading.

const void *native_isolate(PlushArena *arena, const void *bytes, size_t size)
{
    Symbols symbols = {0};
    if (!read_symbols(arena, file_from_memory(arena, bytes, size, ""), &symbols, &(PlushError){0}))
        return bytes;
    unsigned char *copy = NULL;
    for (size_t i = 0; i < symbols.count; i++) {
        unsigned char info = symbols.items[i].st_info;
        if (ELF64_ST_BIND(info) != STB_GNU_UNIQUE)
            continue;
        copy = copy ? copy : PLUSH_COPY(arena, unsigned char, bytes, size);
        copy[symbols.offset + i * sizeof(Symbol) + offsetof(Symbol, st_info)] =
            ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(info));
    }
    return copy ? copy : bytes;
}

typedef struct Module {
    PlushDigest digest;
    void *handle;
    const struct Module *older;
} Module;

// A host such as Python loads libplush in such a way that later modules cannot see it.
static void share_own_symbols(void)
{
    Dl_info own;
    struct link_map *map;
    if (dladdr1(&own_header, &own, (void **)&map, RTLD_DL_LINKMAP) && *map->l_name)
        dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

// The path has the process's number in it, so that a debugger can read the symbols.
static void *open_descriptor(int descriptor, PlushError *error)
{
    char process[16] = "", path[64];
    bool numbered = readlink("/proc/self", process, sizeof process - 1) > 0;
    snprintf(path, sizeof path, "/proc/%s/fd/%d", numbered ? process : "self", descriptor);
    share_own_symbols();
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    fesetmode(FE_DFL_MODE); // Code that is linked with -ffast-math changes them as it loads.
    if (!handle) {
        const char *cause = dlerror();
        plush_error_set(error, "%s", string_starts(cause, path) ? cause + strlen(path) + strlen(": ") : cause);
    }
    return handle;
}

// The descriptor stays open: the loader knows a module by its path, which must not come to mean another.
static void *open_bytes(const char *name, const void *bytes, size_t size, PlushError *error)
{
    int descriptor = memfd_create(name, MFD_CLOEXEC);
    void *handle = NULL;
    if (descriptor < 0 || write(descriptor, bytes, size) != (ssize_t)size)
        plush_error_set(error, "cannot copy it into memory: %s", strerror(errno));
    else
        handle = open_descriptor(descriptor, error);
    if (!handle && descriptor >= 0)
        close(descriptor);
    return handle;
}

void *native_load(const char *name, const void *bytes, size_t size, PlushError *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const Module *latest;
    PlushDigest digest = digest_bytes(bytes, size);
    guard_lock(&lock);
    const Module *module = latest;
    while (module && !digest_equal(module->digest, digest))
        module = module->older;
    if (!module) {
        Module *fresh = memory_take(sizeof *fresh);
        *fresh = (Module){digest, open_bytes(name, bytes, size, error), latest};
        if (fresh->handle)
            module = latest = fresh;
        else
            memory_give(fresh, sizeof *fresh);
    }
    guard_unlock(&lock);
    return module ? module->handle : NULL;
}
