// Preloaded into bloss, this brings about the fault that FAULT names, at the step that FAULT_STEP numbers.
// A step is a write to a file or the closing of one that was written, so every state of the disk has its step.
// Reaching the step makes the file FAULT_REACHED.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long steps;

static int is_fault(const char *name) { return strcmp(getenv("FAULT"), name) == 0; }

static int is_written_file(int descriptor) {
    struct stat found;
    return fstat(descriptor, &found) == 0 && S_ISREG(found.st_mode) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static int is_due(void) {
    if (steps++ < atol(getenv("FAULT_STEP"))) return 0;
    syscall(SYS_close, syscall(SYS_openat, AT_FDCWD, getenv("FAULT_REACHED"), O_CREAT | O_WRONLY, 0600));
    return 1;
}

static int fail(int cause) {
    errno = cause;
    return -1;
}

ssize_t write(int descriptor, const void *bytes, size_t length) {
    if (is_fault("read-only") || !is_written_file(descriptor)) return syscall(SYS_write, descriptor, bytes, length);
    if (is_due()) {
        syscall(SYS_write, descriptor, bytes, length / 2);
        return is_fault("kill") ? kill(getpid(), SIGKILL) : fail(ENOSPC);
    }
    return syscall(SYS_write, descriptor, bytes, length);
}

int close(int descriptor) {
    if (is_fault("kill") && is_written_file(descriptor) && is_due()) kill(getpid(), SIGKILL);
    return syscall(SYS_close, descriptor);
}

// Permissions would not stop root.
static int is_protected(const char *path) { return is_fault("read-only") && strstr(path, "/cache/") && is_due(); }

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return (flags & O_ACCMODE) != O_RDONLY && is_protected(path) ? fail(EROFS) : syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) != 0 && is_protected(path) ? fail(EROFS) : syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}
