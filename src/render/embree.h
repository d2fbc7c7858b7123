// Embree 3 or 4, loaded on first use: linking it would double the time of a run that has nothing to draw.
#pragma once

#include "plush/base.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext EmbreeContext;
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext EmbreeContext;
#endif

#define EMBREE_FUNCTIONS(X)                                                                                            \
    X(NewDevice)                                                                                                       \
    X(GetDeviceError)                                                                                                  \
    X(ReleaseDevice)                                                                                                   \
    X(NewScene)                                                                                                        \
    X(SetSceneFlags)                                                                                                   \
    X(SetSceneProgressMonitorFunction)                                                                                 \
    X(CommitScene)                                                                                                     \
    X(ReleaseScene)                                                                                                    \
    X(NewGeometry)                                                                                                     \
    X(SetSharedGeometryBuffer)                                                                                         \
    X(SetGeometryOccludedFilterFunction)                                                                               \
    X(CommitGeometry)                                                                                                  \
    X(AttachGeometryByID)                                                                                              \
    X(ReleaseGeometry)                                                                                                 \
    X(Intersect1)                                                                                                      \
    X(Occluded1)

// The library's functions, without their prefix.
typedef struct {
#define EMBREE_FIELD(name) __typeof__(rtc##name) *name;
    EMBREE_FUNCTIONS(EMBREE_FIELD)
#undef EMBREE_FIELD
} Embree;

// From any thread. NULL if the library is not installed.
const Embree *embree_load(PlushError *error);

// The two queries, which the versions spell differently. `context` need not be set up; filters are handed its address.

static inline void embree_intersect(const Embree *embree, RTCScene scene, struct RTCRayHit *query)
{
#if RTC_VERSION_MAJOR >= 4
    embree->Intersect1(scene, query, NULL);
#else
    EmbreeContext context;
    rtcInitIntersectContext(&context);
    embree->Intersect1(scene, &context, query);
#endif
}

static inline bool embree_occluded(const Embree *embree, RTCScene scene, EmbreeContext *context, struct RTCRay ray)
{
#if RTC_VERSION_MAJOR >= 4
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    rtcInitRayQueryContext(context);
    arguments.context = context;
    embree->Occluded1(scene, &ray, &arguments);
#else
    rtcInitIntersectContext(context);
    embree->Occluded1(scene, context, &ray);
#endif
    return ray.tfar < 0;
}
