// Which sanitizer this build has.
#pragma once

// Address checking needs each allocation to be its own.
#if defined(__SANITIZE_ADDRESS__)
#define MEMORY_CHECKED 1
#elif defined(__has_feature)
#define MEMORY_CHECKED __has_feature(address_sanitizer)
#else
#define MEMORY_CHECKED 0
#endif

#if defined(__SANITIZE_THREAD__)
#define THREADS_CHECKED 1
#elif defined(__has_feature)
#define THREADS_CHECKED __has_feature(thread_sanitizer)
#else
#define THREADS_CHECKED 0
#endif
