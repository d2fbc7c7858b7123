#include "sim/rigid/particles.h"

enum { GRAIN = 1024 };

typedef struct {
    const ParticleFrame *frame;
    const Particles *particles;
    const Bvh *bvh;
} Flight;

// Friction takes no more than its share of the blow. What gravity added in this step does not bounce.
static Vec3 rebound(const ParticleFrame *frame, Vec3 velocity, Vec3 normal, float resting_speed)
{
    float closing = maxf(-vec3_dot(velocity, normal), 0),
          leaving = closing > resting_speed ? frame->bounce * closing : 0;
    Vec3 sliding = vec3_add_scaled(velocity, normal, closing);
    float speed = maxf(vec3_length(sliding) - frame->friction * (closing + leaving), 0);
    return vec3_add_scaled(vec3_scale(vec3_unit(sliding), speed), normal, leaving);
}

// Only the front of a face stops a speck, so one that is born inside a piece gets out.
static void fly(const Flight *flight, float radius, Vec3 *place, Vec3 *velocity)
{
    const ParticleFrame *frame = flight->frame;
    float dt = frame->seconds / (float)frame->substeps, kept = expf(-frame->drag * dt);
    float resting_speed = 2 * dt * vec3_length(frame->gravity);
    bool lies_still = frame->has_ground && place->y == frame->ground + radius && vec3_length2(*velocity) == 0;
    if (lies_still && vec3_length2(frame->wind) == 0 && frame->gravity.x == 0 && frame->gravity.z == 0 &&
        frame->gravity.y <= 0)
        return;
    for (int step = 0; step < frame->substeps; step++) {
        *velocity = vec3_add_scaled(vec3_lerp(frame->wind, *velocity, kept), frame->gravity, dt);
        Vec3 heading = vec3_unit(*velocity);
        float travel = vec3_length(*velocity) * dt;
        SurfaceHit hit = travel > 0 ? bvh_ray(flight->bvh, *place, heading, travel + radius, NULL) : (SurfaceHit){-1};
        Vec3 normal = hit.triangle < 0 ? (Vec3){0} : trimesh_normal(frame->collider, (size_t)hit.triangle);
        if (vec3_dot(normal, heading) < 0) {
            *place = vec3_add_scaled(*place, heading, maxf(hit.distance - radius, 0));
            *velocity = rebound(frame, *velocity, normal, resting_speed);
        } else {
            *place = vec3_add_scaled(*place, *velocity, dt);
        }
        if (frame->has_ground && place->y < frame->ground + radius) {
            place->y = frame->ground + radius;
            *velocity = rebound(frame, *velocity, (Vec3){0, 1, 0}, resting_speed);
        }
    }
}

static void fly_chunk(void *context, PlushChunk chunk)
{
    const Flight *flight = context;
    const Particles *particles = flight->particles;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        fly(flight, particles->widths[i] / 2, &particles->places[i], &particles->velocities[i]);
}

void particles_step(PlushArena *arena, const ParticleFrame *frame, const Particles *particles)
{
    if (particles->count)
        plush_parallel(particles->count, GRAIN, fly_chunk,
                       &(Flight){frame, particles, bvh_of_triangles(arena, frame->collider)});
}
