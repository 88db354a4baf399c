/* Backend `linux`: a job is one ioctl on the kernel module's device. */
#include "linux.h"

#include "kem/report.h"

#ifdef __linux__

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "frodo_uapi.h"

struct linux_transport {
    struct fz_transport base;
    uint64_t request[FZ_MAX_REQUEST_WORDS];
    uint64_t reply[FZ_MAX_REPLY_WORDS];
    int fd; /* -1 from an unbind until the device is back */
    char path[];
};

static void disconnect_device(struct linux_transport *self) {
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
}

/* musl's ioctl takes an int, which a constant with the top bit set would overflow. */
static int ask_driver(const struct linux_transport *self, unsigned long request, void *argument) {
    return ioctl(self->fd, request, argument);
}

static fz_status check_driver(struct linux_transport *self, fz_report *report) {
    struct frodo_info info = {0};
    if (ask_driver(self, FRODO_IOC_INFO, &info) != 0)
        return fz_fail(report, FZ_ERROR_DEVICE, "%s is not a frodo device: %s", self->path,
                       strerror(errno));
    if (info.abi_version != FRODO_ABI_VERSION || info.wire_version != FZ_WIRE_VERSION)
        return fz_fail(report, FZ_ERROR_PROTOCOL,
                       "%s has interface %u and protocol %u, but this library needs %d and %d",
                       self->path, info.abi_version, info.wire_version, FRODO_ABI_VERSION,
                       FZ_WIRE_VERSION);
    self->base.clock_hz = (uint32_t)info.clock_hz;
    self->base.simulated = info.flags & FRODO_INFO_SIMULATED;
    return FZ_OK;
}

static fz_status open_failure(const char *path, int error, fz_report *report) {
    switch (error) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return fz_fail(report, FZ_ERROR_NO_DEVICE,
                       "no device at %s: are the bitstream, its device tree and the frodo module "
                       "loaded?",
                       path);
    case EACCES:
        return fz_fail(report, FZ_ERROR_DEVICE,
                       "no permission to use %s: is this user in the group frodo?", path);
    default:
        return fz_fail(report, FZ_ERROR_DEVICE, "cannot open %s: %s", path, strerror(error));
    }
}

static fz_status connect_device(struct linux_transport *self, fz_report *report) {
    /* The last two flags keep a mistaken path to a terminal or a pipe harmless. */
    self->fd = open(self->path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (self->fd < 0)
        return open_failure(self->path, errno, report);
    const fz_status status = check_driver(self, report);
    if (status != FZ_OK)
        disconnect_device(self);
    return status;
}

static fz_status job_failure(struct linux_transport *self, int error, fz_report *report) {
    switch (error) {
    case ETIMEDOUT:
        return fz_fail(report, FZ_ERROR_TIMEOUT,
                       "%s gave no reply in time and was reset; the kernel's log has more. "
                       "A fabric that finds a flipped bit stops like this",
                       self->path);
    case EIO:
        return fz_fail(report, FZ_ERROR_DEVICE,
                       "%s gave no sound reply and was reset; the kernel's log has the cause",
                       self->path);
    case EMSGSIZE:
        return fz_fail(report, FZ_ERROR_PROTOCOL, "the reply from %s is longer than expected",
                       self->path);
    case ENOMEM:
        return fz_fail(report, FZ_ERROR_MEMORY, "the kernel has no memory for a job");
    case ENODEV:
        /* An open file would also keep the module from being unloaded. */
        disconnect_device(self);
        self->base.lost = true;
        return fz_fail(report, FZ_ERROR_NO_DEVICE, "%s was removed", self->path);
    default:
        return fz_fail(report, FZ_ERROR_DEVICE, "a job on %s failed: %s", self->path,
                       strerror(error));
    }
}

static fz_status exchange(struct fz_transport *base, struct fz_exchange *sizes, fz_report *report) {
    struct linux_transport *self = (struct linux_transport *)base;
    struct frodo_job job = {
        .request = (uintptr_t)self->request,
        .reply = (uintptr_t)self->reply,
        .request_size = (uint32_t)(sizes->request_words * sizeof(uint64_t)),
        .reply_capacity = (uint32_t)(sizes->reply_limit * sizeof(uint64_t)),
    };
    while (ask_driver(self, FRODO_IOC_JOB, &job) != 0)
        if (errno != EINTR)
            return job_failure(self, errno, report);

    sizes->reply_words = job.reply_size / sizeof(uint64_t);
    sizes->device_ns = job.queue_ns + job.dma_ns;
    return FZ_OK;
}

static fz_status reconnect(struct fz_transport *base, fz_report *report) {
    struct linux_transport *self = (struct linux_transport *)base;
    disconnect_device(self);
    return connect_device(self, report);
}

static void close_transport(struct fz_transport *base) {
    disconnect_device((struct linux_transport *)base);
    free(base);
}

fz_status fz_linux_open(struct fz_transport **transport, const char *path, fz_report *report) {
    if (!path || !*path)
        path = "/dev/frodo0";

    const size_t path_size = strlen(path) + 1;
    struct linux_transport *self = calloc(1, sizeof *self + path_size);
    if (!self)
        return fz_fail(report, FZ_ERROR_MEMORY, "no memory for the buffers of %s", path);
    memcpy(self->path, path, path_size);
    self->base = (struct fz_transport){
        .request = self->request,
        .reply = self->reply,
        .counts_cycles = true,
        .exchange = exchange,
        .reconnect = reconnect,
        .close = close_transport,
    };

    *transport = &self->base;
    return connect_device(self, report);
}

#else

fz_status fz_linux_open(struct fz_transport **transport, const char *path, fz_report *report) {
    (void)transport, (void)path;
    return fz_fail(report, FZ_ERROR_NO_DEVICE, "the linux backend needs Linux");
}

#endif
