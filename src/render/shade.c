#include "render/shade.h"

static const Vec3 WHITE = {1, 1, 1};
static const Vec3 KEY_COLOR = {0.98F, 0.88F, 0.72F};
static const Vec3 RIM_COLOR = {0.85F, 0.82F, 0.78F};
static const Vec3 SKY_LIGHT = {0.50F, 0.56F, 0.68F};
static const Vec3 BOUNCE_COLOR = {0.62F, 0.54F, 0.5F}; // Dilutes the ground's, which would stain a pale subject.

static const Vec2 RIM_ANGLE = {145, 28}; // Degrees, on the side away from the key.
static const float MIN_RIM = 0.02F;      // A fainter rim is not worth a shadow ray.

static const float GROUND_BOUNCE = 0.7F;  // The light from below, as a share of its colour.
static const float NEARBY_BOUNCE = 0.36F; // What stands in for the sky where something of like colour hides it.
static const float SKY_HEIGHT = 0.3F;     // The sine of the angle at which the horizon has become sky.
static const float REFLECTANCE = 0.05F;   // Of a glossy surface, head on.

// Light passes through this many hairs, tinted by each: a cheap form of the forward scattering that makes fur soft.
enum { HAIR_DEPTH = 7 };
static const float HAIR_TILT = 0.12F; // The cuticle's scales shift the highlights along the hair by this sine.

static Mat3 axes_about(Vec3 z)
{
    Vec3 x = vec3_perpendicular(z);
    return (Mat3){x, vec3_cross(z, x), z};
}

static float square(float x) { return x * x; }

Lighting lighting_create(const Scene *scene, const Stage *stage, const Camera *camera)
{
    float heading = (float)(atan2f(-camera->axes.x.z, camera->axes.x.x) / RADIANS_PER_DEGREE);
    Vec3 key = direction_of_angles((Vec2){heading + stage->light.x, stage->light.y});
    Vec3 open = vec3_add_scaled(SKY_LIGHT, KEY_COLOR, maxf(key.y, 0));
    return (Lighting){
        .scene = scene,
        .stage = *stage,
        .key = axes_about(key),
        .key_radius = tanf((float)(stage->softness * RADIANS_PER_DEGREE)),
        .rim = direction_of_angles((Vec2){heading - copysignf(RIM_ANGLE.x, stage->light.x), RIM_ANGLE.y}),
        .ground_height = (float)((camera->ground - camera->target.y) / scene_unit(camera)),
        .ground_exposure = {1 / open.x, 1 / open.y, 1 / open.z},
    };
}

static Vec3 towards_key(const Lighting *lighting, Vec2 disc)
{
    Vec2 offset = vec2_scale(disc, lighting->key_radius);
    return vec3_unit(mat3_apply(lighting->key, (Vec3){offset.x, offset.y, 1}));
}

// A point of the disc, lifted to the hemisphere about Z: directions come in proportion to their cosine.
static Vec3 hemisphere(Vec2 disc) { return (Vec3){disc.x, disc.y, sqrtf(maxf(1 - vec2_dot(disc, disc), 1e-4F))}; }

// The share of a distant light that arrives, when each hair on the way lets `tint` through.
static Vec3 visibility(const Lighting *lighting, Vec3 from, Vec3 direction, Vec3 tint)
{
    int hairs = scene_count_cover(lighting->scene, (SceneRay){from, direction}, HAIR_DEPTH);
    if (hairs == HAIR_DEPTH)
        return (Vec3){0};
    Vec3 share = vec3_scale(WHITE, 1 - square((float)hairs / HAIR_DEPTH));
    while (hairs-- > 0)
        share = vec3_mul(share, tint);
    return share;
}

static Vec3 backdrop(const Stage *stage, Vec3 direction)
{
    float rise = clampf(direction.y / SKY_HEIGHT, 0, 1);
    return vec3_lerp(stage->horizon, stage->sky, rise * (2 - rise));
}

static Vec3 surroundings(const Stage *stage, Vec3 direction)
{
    Vec3 below = vec3_scale(vec3_lerp(stage->ground, BOUNCE_COLOR, 0.7F), GROUND_BOUNCE);
    return vec3_lerp(below, SKY_LIGHT, smoothstepf(-0.3F, 0.3F, direction.y));
}

static Vec3 shade_ground(const Lighting *lighting, Vec3 place, Vec2 key, Vec2 sky)
{
    Vec3 tint = vec3_scale(WHITE, 0.5F), up = hemisphere(sky);
    Vec3 direct = vec3_mul(KEY_COLOR, visibility(lighting, place, towards_key(lighting, key), tint));
    Vec3 open = vec3_lerp(visibility(lighting, place, (Vec3){up.x, up.z, up.y}, tint), WHITE, NEARBY_BOUNCE);
    Vec3 light = vec3_add_scaled(vec3_mul(SKY_LIGHT, open), direct, maxf(lighting->key.z.y, 0));
    Vec3 color = vec3_mul(lighting->stage.ground, vec3_mul(light, lighting->ground_exposure));
    float clear = 1 / (1 + (square(place.x) + square(place.z)) / square(2 * lighting->stage.clear_distance));
    return vec3_lerp(lighting->stage.horizon, color, clear);
}

// Lambert, a nap that catches light edge on, and a highlight as wide as the lamp and the roughness together.
static Vec3 surface_response(const Lighting *lighting, const SceneHit *hit, Vec3 to_eye, Vec3 to_light)
{
    float lit = vec3_dot(hit->normal, to_light), seen = clampf(vec3_dot(hit->normal, to_eye), 0, 1);
    if (lit <= 0)
        return (Vec3){0};
    float gloss = hit->look->gloss;
    Vec3 mirrored = vec3_sub(vec3_scale(hit->normal, 2 * seen), to_eye);
    float spread = square(0.9F * square(1 - gloss)) + square(lighting->key_radius) + 1e-3F;
    float highlight = REFLECTANCE * minf(4 * gloss, 1) / spread * expf(2 * (vec3_dot(mirrored, to_light) - 1) / spread);
    float nap = hit->look->sheen * square(1 - seen) * sqrtf(lit);
    Vec3 body = vec3_add_scaled(vec3_scale(hit->color, lit), vec3_lerp(hit->color, WHITE, 0.3F), 2 * nap);
    return vec3_add_scaled(body, WHITE, highlight * minf(4 * lit, 1));
}

// After Marschner's three paths: a white reflection, a coloured one from within, and light that passes through; over
// Kajiya and Kay's diffuse term, which stands for all longer paths.
static Vec3 hair_response(const SceneHit *hit, Vec3 to_eye, Vec3 to_light)
{
    float along = vec3_dot(hit->tangent, to_light), off_cone = along + vec3_dot(hit->tangent, to_eye);
    float across = sqrtf(maxf(1 - square(along), 0)), behind = 0.5F - 0.5F * vec3_dot(to_eye, to_light);
    float gloss = hit->look->gloss, width = lerpf(0.45F, 0.12F, gloss);
    float reflected = 0.3F * gloss * expf(-square((off_cone + HAIR_TILT) / width));
    float inner = 0.8F * gloss * (1 - behind) * expf(-square((off_cone - 2 * HAIR_TILT) / (2 * width)));
    float through = 0.9F * square(behind);
    float diffuse = lerpf(0.55F, 0.8F, across);
    return vec3_add_scaled(vec3_scale(hit->color, diffuse + across * (inner + through)), WHITE, across * reflected);
}

static Vec3 response(const Lighting *lighting, const SceneHit *hit, Vec3 to_eye, Vec3 to_light)
{
    return hit->is_hair ? hair_response(hit, to_eye, to_light) : surface_response(lighting, hit, to_eye, to_light);
}

// The sky in a glossy surface, by Schlick's Fresnel term.
static Vec3 reflection(const Lighting *lighting, const SceneHit *hit, Vec3 to_eye)
{
    float seen = clampf(vec3_dot(hit->normal, to_eye), 0, 1);
    float fresnel = lerpf(REFLECTANCE, 1, square(square(1 - seen)) * (1 - seen));
    Vec3 mirrored = vec3_sub(vec3_scale(hit->normal, 2 * seen), to_eye);
    return vec3_scale(surroundings(&lighting->stage, mirrored), 0.5F * fresnel * square(hit->look->gloss));
}

static Vec3 shade_hit(const Lighting *lighting, const SceneHit *hit, Vec3 to_eye, Vec2 key, Vec2 sky)
{
    // The hairs that shade a place are taken to be of its own colour.
    Vec3 root = {sqrtf(hit->color.x), sqrtf(hit->color.y), sqrtf(hit->color.z)};
    Vec3 tint = vec3_lerp(root, WHITE, 0.45F);

    Vec3 to_sky = mat3_apply(axes_about(hit->normal), hemisphere(sky));
    Vec3 open = visibility(lighting, hit->place, to_sky, tint);
    Vec3 bounced = vec3_mul(vec3_sub(WHITE, open), vec3_scale(root, NEARBY_BOUNCE));
    Vec3 light = vec3_mul(hit->color, vec3_add(vec3_mul(open, surroundings(&lighting->stage, to_sky)), bounced));
    if (!hit->is_hair)
        light = vec3_add(light, vec3_mul(open, reflection(lighting, hit, to_eye)));

    Vec3 direct = vec3_mul(KEY_COLOR, response(lighting, hit, to_eye, lighting->key.z));
    if (vec3_length2(direct) > 0)
        light = vec3_add(light, vec3_mul(direct, visibility(lighting, hit->place, towards_key(lighting, key), tint)));

    Vec3 rim = vec3_mul(RIM_COLOR, response(lighting, hit, to_eye, lighting->rim));
    if (vec3_length2(rim) > square(MIN_RIM)) {
        Vec3 to_rim = vec3_unit(vec3_add_scaled(lighting->rim, to_sky, lighting->key_radius));
        light = vec3_add(light, vec3_mul(rim, visibility(lighting, hit->place, to_rim, tint)));
    }
    return light;
}

Shade shade_ray(const Lighting *lighting, SceneRay ray, Vec2 key, Vec2 sky)
{
    float drop = ray.from.y - lighting->ground_height;
    bool grounded = lighting->stage.has_ground && drop > 0 && ray.direction.y < -1e-6F;
    float reach = grounded ? drop / -ray.direction.y : INFINITY;
    SceneHit hit;
    if (scene_trace(lighting->scene, ray, reach, &hit))
        return (Shade){shade_hit(lighting, &hit, vec3_scale(ray.direction, -1), key, sky)};
    if (grounded)
        return (Shade){shade_ground(lighting, vec3_add_scaled(ray.from, ray.direction, reach), key, sky), true};
    return (Shade){backdrop(&lighting->stage, ray.direction)};
}
