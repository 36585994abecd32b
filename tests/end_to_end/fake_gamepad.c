// Preloaded into the player, this makes $FAKE_INPUT stand for /dev/input, and a named pipe in it
// answer as a Linux gamepad with one button, one stick and a hat.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/input.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#define REAL(name) ((typeof(&name))dlsym(RTLD_NEXT, #name))

static const char *redirected(const char *path) {
    static __thread char moved[4096];
    if (strncmp(path, "/dev/input", 10)) return path;
    snprintf(moved, sizeof moved, "%s%s", getenv("FAKE_INPUT"), path + 10);
    return moved;
}

int inotify_add_watch(int fd, const char *path, uint32_t mask) {
    return REAL(inotify_add_watch)(fd, redirected(path), mask);
}

DIR *opendir(const char *path) { return REAL(opendir)(redirected(path)); }

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return REAL(open)(redirected(path), flags, mode);
}

static void set_bit(unsigned char *bits, int bit) { bits[bit / 8] |= 1 << bit % 8; }

int ioctl(int fd, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *answer = va_arg(rest, void *);
    va_end(rest);
    if (_IOC_TYPE(request) != 'E') return REAL(ioctl)(fd, request, answer);

    memset(answer, 0, _IOC_SIZE(request));
    if (_IOC_NR(request) == _IOC_NR(EVIOCGNAME(0))) strcpy(answer, "Fake gamepad");
    if (request == EVIOCGID) *(struct input_id *)answer = (struct input_id){BUS_VIRTUAL, 0xb105, 0x5001, 1};
    if (_IOC_NR(request) == _IOC_NR(EVIOCGBIT(EV_KEY, 0))) set_bit(answer, BTN_SOUTH);
    int axes[] = {ABS_X, ABS_Y, ABS_HAT0X, ABS_HAT0Y};
    for (int index = 0; index < 4; index++) {
        int reach = index < 2 ? 1000 : 1;
        if (_IOC_NR(request) == _IOC_NR(EVIOCGBIT(EV_ABS, 0))) set_bit(answer, axes[index]);
        if (request == EVIOCGABS(axes[index])) *(struct input_absinfo *)answer = (struct input_absinfo){.minimum = -reach, .maximum = reach};
    }
    return 0;
}
