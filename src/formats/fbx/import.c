// Loading Assimp, and handing it a file that has been checked to be whole.
#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/fbx/fbx.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#if __has_include(<assimp/revision.h>)
#include <assimp/revision.h>
#else
#define VER_MAJOR 5
#endif
#define QUOTED(number) #number
#define LIBRARY(major) "libassimp.so." QUOTED(major)

#define ASSIMP_FUNCTIONS(X)                                                                                            \
    X(CreatePropertyStore)                                                                                             \
    X(SetImportPropertyInteger)                                                                                        \
    X(ReleasePropertyStore) X(ImportFileFromMemoryWithProperties) X(ReleaseImport) X(GetErrorString)

static const char BINARY_MARK[] = "Kaydara FBX Binary";
enum { VERSION_AT = 23, FIRST_RECORD_AT = 27, OLDEST_VERSION = 7100, WIDE_VERSION = 7500, MOST_NESTING = 64 };

static struct {
#define DECLARE(name) __typeof__(ai##name) *name; // NOLINT(bugprone-macro-parentheses)
    ASSIMP_FUNCTIONS(DECLARE)
#undef DECLARE
} assimp;
static PlushError failure;

static void load(void)
{
    void *library = dlopen(LIBRARY(VER_MAJOR), RTLD_LAZY | RTLD_LOCAL);
    bool found = library != NULL;
#define FIND(name) found = found && (assimp.name = dlsym(library, "ai" #name));
    ASSIMP_FUNCTIONS(FIND)
#undef FIND
    if (!found)
        plush_error_set(&failure, "FBX files need Assimp, from the package libassimp-dev: %s", dlerror());
}

typedef struct {
    const char *name, *bytes;
    size_t size;
    size_t word; // Bytes in each of a record's three numbers.
} Records;

static uint64_t number_at(const Records *file, size_t offset, size_t size)
{
    uint64_t number = 0;
    if (offset + size > file->size)
        guard_raise("%s is cut short: it ends at byte %zu, inside a record", file->name, file->size);
    memcpy(&number, file->bytes + offset, size);
    return number;
}

// Assimp takes some files that are cut short for whole, and follows nesting to any depth.
static void check_records(const Records *file, size_t at, size_t end, int depth)
{
    while (at < end) {
        uint64_t stop = number_at(file, at, file->word), properties = number_at(file, at + 2 * file->word, file->word);
        if (stop == 0)
            return;
        size_t first = at + 3 * file->word + 1 + number_at(file, at + 3 * file->word, 1);
        if (stop > end || stop < first || properties > stop - first || depth > MOST_NESTING)
            guard_raise("%s is damaged or cut short: the record at byte %zu does not fit in the %zu bytes round it",
                        file->name, at, end);
        check_records(file, first + properties, stop, depth + 1);
        at = stop;
    }
    if (depth == 0)
        guard_raise("%s is cut short: it ends at byte %zu, before its last record", file->name, file->size);
}

static void check_braces(const char *name, const char *text)
{
    int depth = 0, line = 1;
    for (char within = 0; *text; line += *text++ == '\n') {
        if (within)
            within = (char)(*text == within || *text == '\n' ? 0 : within);
        else if (*text == '"' || *text == ';')
            within = *text == ';' ? '\n' : '"';
        else
            depth += (*text == '{') - (*text == '}');
        if (depth < 0 || depth > MOST_NESTING)
            guard_raise("%s:%d: this brace closes nothing, or lies over %d deep", name, line, MOST_NESTING);
    }
    if (depth)
        guard_raise("%s is cut short: it ends on line %d, inside braces", name, line);
}

static Records read_checked(FormatIo *io, PlushArena *arena, const char *path)
{
    const PlushFile *source = format_open_file(io, path);
    Records file = {path_brief(arena, path), .size = plush_file_size(source)};
    if (file.size > INT32_MAX)
        guard_raise("%s has %zu bytes, and the most for FBX is 2 GB", file.name, file.size);
    file.bytes = plush_file_read_all(arena, source, io->error);
    format_check(io, file.bytes != NULL);
    if (string_starts(file.bytes, BINARY_MARK)) {
        uint64_t version = number_at(&file, VERSION_AT, sizeof(uint32_t));
        if (version < OLDEST_VERSION)
            guard_raise("%s is FBX version %d, from before 2011: export it again as a later one", file.name,
                        (int)version);
        file.word = version < WIDE_VERSION ? sizeof(uint32_t) : sizeof(uint64_t);
        check_records(&file, FIRST_RECORD_AT, file.size, 0);
        return file;
    }
    file.bytes = format_text(arena, source, file.name);
    file.size = strlen(file.bytes);
    if (!strstr(file.bytes, "FBXHeaderExtension"))
        guard_raise("%s is not an FBX file: it has no FBX header", file.name);
    check_braces(file.name, file.bytes);
    return file;
}

static const struct aiScene *import(const Records *file)
{
    struct aiPropertyStore *settings = assimp.CreatePropertyStore();
    assimp.SetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
    assimp.SetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES, false);
    assimp.SetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, false);
    const struct aiScene *scene =
        assimp.ImportFileFromMemoryWithProperties(file->bytes, (unsigned)file->size, 0, "fbx", settings);
    assimp.ReleasePropertyStore(settings);
    return scene;
}

// Some damage makes Assimp abort or spin, so a child process reads the file first.
static bool brings_assimp_down(const Records *file)
{
    enum { LEAST_SECONDS = 15, BYTES_A_SECOND = 250000 };
    pid_t child = fork();
    if (child == 0) {
        rlim_t seconds = LEAST_SECONDS + file->size / BYTES_A_SECOND;
        setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        for (int number = 1; number < NSIG; number++) // The host's crash reporter must not take this for its own end.
            signal(number, SIG_DFL);
        close(STDERR_FILENO);
        assimp.ReleaseImport(import(file));
        _exit(0);
    }
    int status = 0;
    for (bool waiting = child > 0; waiting;)
        waiting = waitpid(child, &status, 0) < 0 && errno == EINTR;
    return status != 0;
}

static void release_scene(void *scene) { assimp.ReleaseImport(scene); }

const struct aiScene *fbx_import(FormatIo *io, PlushArena *arena, const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Assimp keeps one last error for all threads.
    Records file = read_checked(io, arena, path);
    pthread_once(&once, load);
    if (*failure.message)
        guard_raise("%s", failure.message);

    guard_lock(&lock);
    if (brings_assimp_down(&file))
        guard_raise("%s is damaged in a way that Assimp cannot survive: export it again", file.name);
    const struct aiScene *scene = import(&file);
    if (!scene)
        guard_raise("cannot read %s: %s", file.name, assimp.GetErrorString());
    guard_unlock(&lock);
    plush_arena_defer(arena, release_scene, (void *)scene);
    return scene;
}
