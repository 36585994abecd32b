// Stands between wgpu and the Vulkan loader. While a file named after a fault is in the working
// folder, the next call that can have that fault has it, and takes the file away.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { DEVICE_LOST = -4, SURFACE_LOST = -1000000000, OUT_OF_DATE = -1000001004 };

typedef void *(*Lookup)(void *owner, const char *name);
static Lookup device_lookup;
static int (*submit)(void *, uint32_t, void *, uint64_t);
static int (*wait_for_semaphores)(void *, void *, uint64_t);
static int (*acquire)(void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t *);
static int (*present)(void *, void *);

static int (*wait_until_idle)(void *);
static void *last_device;

// A device that is really lost no longer touches what is about to be freed.
static int is_due(const char *fault) { return unlink(fault) == 0 && wait_until_idle(last_device) == 0; }

static int faulty_submit(void *queue, uint32_t count, void *work, uint64_t fence) {
    int result = submit(queue, count, work, fence);
    int is_always_lost = access("always-lost", F_OK) == 0 && wait_until_idle(last_device) == 0;
    return is_always_lost || is_due("lost-in-submit") ? DEVICE_LOST : result;
}

static int faulty_wait(void *device, void *semaphores, uint64_t timeout) {
    int result = wait_for_semaphores(device, semaphores, timeout);
    return is_due("lost-in-wait") ? DEVICE_LOST : result;
}

static int faulty_acquire(void *device, uint64_t chain, uint64_t timeout, uint64_t semaphore, uint64_t fence, uint32_t *image) {
    if (is_due("lost-in-acquire")) return DEVICE_LOST;
    if (is_due("surface-lost")) return SURFACE_LOST;
    if (is_due("out-of-date")) return OUT_OF_DATE;
    return acquire(device, chain, timeout, semaphore, fence, image);
}

static int faulty_present(void *queue, void *what) {
    int result = present(queue, what);
    return is_due("lost-in-present") ? DEVICE_LOST : is_due("surface-lost-in-present") ? SURFACE_LOST : result;
}

static void *faulty_device_lookup(void *device, const char *name) {
    void *found = device_lookup(device, name);
    if (!strcmp(name, "vkDeviceWaitIdle")) wait_until_idle = found, last_device = device;
    if (!strcmp(name, "vkQueueSubmit")) return submit = found, faulty_submit;
    if (!strcmp(name, "vkWaitSemaphores")) return wait_for_semaphores = found, faulty_wait;
    if (!strcmp(name, "vkAcquireNextImageKHR") && found) return acquire = found, faulty_acquire;
    if (!strcmp(name, "vkQueuePresentKHR") && found) return present = found, faulty_present;
    return found;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    void *found = ((Lookup)dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr"))(instance, name);
    if (!strcmp(name, "vkGetDeviceProcAddr")) return device_lookup = found, faulty_device_lookup;
    return found;
}
