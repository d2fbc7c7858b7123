#include "render/render.h"

#include "base/list.h"
#include "base/random.h"

enum { TILE_SIDE = 16, GROUND_BLURS = 2 };
static const float FILTER_RADIUS = 0.7F; // Pixels.
static const float SHOULDER = 0.7F;      // Brighter light is eased towards white instead of clipping.
static const double GOLDEN_TURN = 0.38196601125010515;

// What a sample has to choose: a point in a disc for each.
typedef enum { PICK_PIXEL, PICK_LENS, PICK_KEY, PICK_SKY, PICK_COUNT } Pick;

typedef struct {
    const RenderOptions *options;
    const Camera *camera;
    Lighting lighting;
    Vec2 *turns;                // For each sample, a unit vector: the angles of a sunflower's seeds.
    int32_t *order[PICK_COUNT]; // Shuffles the seeds, so that the picks are independent.
    Vec4 *pixels;
    bool *is_ground; // For each pixel: whether it shows nothing else.
} Film;

// How one pixel turns the sunflower and shifts its rings.
typedef struct {
    Vec2 turn;
    float shift;
} Dither;

static Vec2 unit_of_turns(double turns) { return (Vec2){(float)cos(2 * PI * turns), (float)sin(2 * PI * turns)}; }

static void plan_samples(PlushArena *arena, Film *film)
{
    size_t count = (size_t)film->options->samples;
    film->turns = PLUSH_NEW_RAW(arena, Vec2, count);
    for (size_t i = 0; i < count; i++)
        film->turns[i] = unit_of_turns((double)i * GOLDEN_TURN);
    for (int pick = 0; pick < PICK_COUNT; pick++) {
        int32_t *order = film->order[pick] = PLUSH_NEW(arena, int32_t, count);
        for (size_t i = 0; i < count; i++) {
            size_t other = random_bits((uint64_t)pick, i) % (i + 1);
            order[i] = order[other];
            order[other] = (int32_t)i;
        }
    }
}

// The angle follows Roberts's R2 sequence over the picture, so that the errors of neighbours cancel.
static Dither dither_of_pixel(int x, int y, Pick pick)
{
    float noise = random_unit((uint64_t)y << 32 | (uint64_t)x, pick);
    double turns = pick == PICK_SKY || pick == PICK_KEY
                       ? 0.7548776662466927 * x + 0.5698402909980532 * y
                       : random_unit((uint64_t)x << 32 | (uint64_t)y, PICK_COUNT + pick);
    return (Dither){unit_of_turns(turns - floor(turns)), noise};
}

static Vec2 disc_point(const Film *film, const Dither *dithers, Pick pick, int sample)
{
    int32_t seed = film->order[pick][sample];
    Vec2 a = film->turns[seed], b = dithers[pick].turn;
    float radius = sqrtf(((float)seed + dithers[pick].shift) / (float)film->options->samples);
    return vec2_scale((Vec2){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}, radius);
}

// A thin lens. `place` is in pixels from the top left.
static SceneRay camera_ray(const Film *film, Vec2 place, Vec2 lens)
{
    const RenderOptions *options = film->options;
    float height = (float)options->height;
    Vec3 aim = {(2 * place.x - (float)options->width) / height, 1 - 2 * place.y / height, 0};
    Vec3 eye = {lens.x * options->blur, lens.y * options->blur, 1 / film->camera->slope};
    return (SceneRay){mat3_apply(film->camera->axes, eye),
                      mat3_apply(film->camera->axes, vec3_unit(vec3_sub(aim, eye)))};
}

static float tone(float light)
{
    float over = maxf(light - SHOULDER, 0) / (1 - SHOULDER);
    return minf(light, SHOULDER) + (1 - SHOULDER) * over / sqrtf(1 + over * over);
}

static void render_pixel(const Film *film, int x, int y)
{
    Dither dithers[PICK_COUNT];
    for (Pick pick = 0; pick < PICK_COUNT; pick++)
        dithers[pick] = dither_of_pixel(x, y, pick);
    Vec2 centre = {(float)x + 0.5F, (float)y + 0.5F};
    float gain = exp2f(film->options->exposure);
    Vec3 sum = {0};
    bool is_ground = true;
    for (int i = 0; i < film->options->samples; i++) {
        Vec2 place = vec2_add(centre, vec2_scale(disc_point(film, dithers, PICK_PIXEL, i), FILTER_RADIUS));
        SceneRay ray = camera_ray(film, place, disc_point(film, dithers, PICK_LENS, i));
        Shade shade = shade_ray(&film->lighting, ray, disc_point(film, dithers, PICK_KEY, i),
                                disc_point(film, dithers, PICK_SKY, i));
        Vec3 light = vec3_scale(shade.light, gain);
        is_ground &= shade.is_ground;
        // Toned before the mean, so that the edge of a highlight is as smooth as any other.
        sum = vec3_add(sum, (Vec3){tone(light.x), tone(light.y), tone(light.z)});
    }
    Vec3 mean = vec3_scale(sum, 1 / (float)film->options->samples);
    size_t at = (size_t)y * film->options->width + x;
    film->pixels[at] = (Vec4){mean.x, mean.y, mean.z, 1};
    film->is_ground[at] = is_ground;
}

static void render_tile(void *context, PlushChunk chunk)
{
    const Film *film = context;
    int width = film->options->width, height = film->options->height;
    size_t across = plush_chunk_count((size_t)width, TILE_SIDE);
    int left = (int)(chunk.index % across) * TILE_SIDE, top = (int)(chunk.index / across) * TILE_SIDE;
    for (int y = top; y < top + TILE_SIDE && y < height; y++)
        for (int x = left; x < left + TILE_SIDE && x < width; x++)
            render_pixel(film, x, y);
}

// The ground has no detail to lose, so a blur along a row or a column takes the grain out of its shadows for nothing.
static void smooth_ground(const Film *film, size_t first, size_t step, size_t count)
{
    Vec4 before = film->pixels[first];
    for (size_t i = 1, at = first + step; i + 1 < count; i++, at += step) {
        Vec4 here = film->pixels[at], after = film->pixels[at + step];
        if (film->is_ground[at - step] && film->is_ground[at] && film->is_ground[at + step])
            film->pixels[at] = (Vec4){(before.x + here.x + after.x) / 3, (before.y + here.y + after.y) / 3,
                                      (before.z + here.z + after.z) / 3, 1};
        before = here;
    }
}

static void expose(PlushArena *scratch, Film *film)
{
    size_t width = (size_t)film->options->width, height = (size_t)film->options->height;
    film->is_ground = PLUSH_NEW_RAW(scratch, bool, width *height);
    plan_samples(scratch, film);
    plush_parallel(plush_chunk_count(width, TILE_SIDE) * plush_chunk_count(height, TILE_SIDE), 1, render_tile, film);
    for (int pass = 0; pass < GROUND_BLURS; pass++) {
        plush_poll();
        for (size_t y = 0; y < height; y++)
            smooth_ground(film, y * width, 1, width);
        for (size_t x = 0; x < width; x++)
            smooth_ground(film, x, width, height);
    }
}

static const Look *default_looks(PlushArena *arena, size_t count)
{
    Look *looks = PLUSH_NEW_RAW(arena, Look, count);
    for (size_t i = 0; i < count; i++)
        looks[i] = LOOK_DEFAULT;
    return looks;
}

static const Camera *default_camera(PlushArena *arena, const PlushValue *value, float aspect)
{
    Extent extent = extent_of_value(value);
    Camera camera = camera_follow(&VIEW_DEFAULT, aspect, &extent, &extent);
    return PLUSH_COPY(arena, Camera, &camera, 1);
}

bool render_image(PlushArena *arena, const PlushValue *value, const RenderOptions *options, Image *image,
                  PlushError *error)
{
    if (!image_check_size(options->width, options->height, error))
        return false;
    size_t width = (size_t)options->width, height = (size_t)options->height;
    PlushArena *scratch = plush_arena_create(arena);
    const Look *looks = options->looks ? options->looks : default_looks(scratch, value->part_count);
    const Camera *camera =
        options->camera ? options->camera : default_camera(scratch, value, (float)width / (float)height);
    const Scene *scene = scene_create(scratch, value, looks, camera, 2 / (float)height, error);
    if (scene) {
        Film film = {options, camera, lighting_create(scene, &options->stage, camera),
                     .pixels = PLUSH_NEW_RAW(arena, Vec4, width * height)};
        expose(scratch, &film);
        *image = (Image){options->width, options->height, film.pixels};
    }
    plush_arena_destroy(scratch);
    return scene != NULL;
}
