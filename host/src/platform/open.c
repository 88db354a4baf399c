/* Opening and closing handles, on any platform. */
#include "open.h"

#include "device/offload.h"

enum { KNOWN_FLAGS = FZ_SMALL_MEMORY | FZ_MASKING | FZ_VERIFY_KEYGEN, LARGEST_CONFIG = 4096 };

static fz_status read_config(fz_config *config, const fz_config *given, fz_report *report) {
    *config = (fz_config)FZ_CONFIG_INIT;
    if (!given)
        return FZ_OK;
    if (given->size < sizeof *config || given->size > LARGEST_CONFIG)
        return fz_fail(report, FZ_ERROR_ARGUMENT,
                       "the fz_config does not start from FZ_CONFIG_INIT");
    *config = *given;

    /* To ignore a setting from a later version could leave a countermeasure off unnoticed. */
    bool unknown = config->flags & ~(uint32_t)KNOWN_FLAGS;
    for (size_t i = sizeof *config; i < given->size; i++)
        unknown |= ((const uint8_t *)given)[i] != 0;
    if (unknown)
        return fz_fail(report, FZ_ERROR_UNSUPPORTED,
                       "the fz_config has a setting that libfrodozynq " FZ_VERSION
                       " does not know");
    return FZ_OK;
}

/* `place` is where the caller wants the handle. */
static fz_status begin(struct fz_call *call, fz_config *config, const fz_config *given,
                       const void *place, fz_report *report) {
    const fz_status begun = fz_call_begin(call, report);
    const fz_status read = read_config(config, given, call->report);
    if (!place)
        return fz_fail(call->report, FZ_ERROR_ARGUMENT, "the place for the handle is NULL");
    return begun ? begun : read;
}

static fz_status connect(fz_device *device, const fz_config *config, fz_report *report) {
    device->lock = fz_lock_create(device->transport->shared_by_fork);
    device->workspace = device->lock ? fz_allocate(sizeof *device->workspace) : NULL;
    return device->workspace ? fz_device_meet(device, config->fabric, report) : FZ_ERROR_MEMORY;
}

static fz_status create_device(fz_device **opened, const fz_config *config, fz_report *report) {
    fz_device *device = fz_allocate(sizeof *device);
    if (!device) {
        fz_port_close(config->port);
        return FZ_ERROR_MEMORY;
    }
    device->cpu = fz_cpu_best();
    device->info.fabric = device->fabric;
    atomic_init(&device->references, 1);

    fz_status status = fz_backend_open(device, config, report);
    if (!status)
        status = fz_test_cpu(device->cpu, report);
    if (FZ_WITH_DEVICE && !status && device->transport)
        status = connect(device, config, report);
    if (status)
        fz_device_close(device);
    else
        *opened = device;
    return status;
}

fz_status fz_device_open(fz_device **device, const fz_config *given, fz_report *report) {
    struct fz_call call;
    fz_config config;
    const fz_status status = begin(&call, &config, given, (void *)device, report);
    if (device)
        *device = NULL;
    if (status)
        fz_port_close(config.port);
    return fz_call_end(&call, status ? status : create_device(device, &config, report));
}

void fz_device_close(fz_device *device) {
    if (!device || atomic_fetch_sub(&device->references, 1) > 1)
        return;
    if (device->transport && !fz_lock_is_foreign(device->lock))
        device->transport->close(device->transport);
    /* A forked child may have inherited an operation in progress. */
    fz_wipe(device->workspace, sizeof *device->workspace);
    fz_release(device->workspace);
    fz_release(device->lock);
    fz_release(device);
}

const fz_device_info *fz_device_describe(const fz_device *device) {
    return device ? &device->info : NULL;
}

static fz_status create_kem(fz_kem **opened, const struct fz_params *params,
                            const fz_config *config, fz_report *report) {
    fz_device *device = config->device;
    fz_status status = FZ_OK;
    if (device)
        atomic_fetch_add(&device->references, 1);
    else
        status = create_device(&device, config, report);
    if (status)
        return status;

    struct fz_partition partition;
    status = fz_partition_choose(&partition, config->offload, config->flags, params, &device->info,
                                 report);
    struct fz_handle *handle = status ? NULL : fz_allocate(sizeof *handle);
    if (!handle) {
        fz_device_close(device);
        return status ? status : FZ_ERROR_MEMORY;
    }
    const uint32_t timeout_ms = config->timeout_ms ? config->timeout_ms : FZ_DEFAULT_TIMEOUT_MS;
    *handle = (struct fz_handle){
        .kem = {.params = params,
                .cpu = device->cpu,
                .random = {config->random, config->random_context, fz_system_random, timeout_ms},
                .flags = config->flags,
                .offload = FZ_WITH_DEVICE && partition.switches ? fz_offload_task : NULL},
        .device = device,
        .partition = partition,
    };
    *opened = &handle->kem;
    return FZ_OK;
}

fz_status fz_open(fz_kem **kem, const char *name, const fz_config *given, fz_report *report) {
    struct fz_call call;
    fz_config config;
    const struct fz_params *params = fz_params_of(fz_algorithm_find(name));
    fz_status status = begin(&call, &config, given, (void *)kem, report);
    if (kem)
        *kem = NULL;
    if (!status && !params)
        status = fz_fail(report, FZ_ERROR_ARGUMENT,
                         "unknown algorithm \"%.60s\": use [e]FrodoKEM-{640,976,1344}-{SHAKE,AES}",
                         name);
    if (status && !config.device)
        fz_port_close(config.port);
    return fz_call_end(&call, status ? status : create_kem(kem, params, &config, report));
}

void fz_close(fz_kem *kem) {
    fz_device_close(fz_kem_device(kem));
    fz_release(kem);
}

const fz_algorithm *fz_kem_algorithm(const fz_kem *kem) {
    return kem ? &kem->params->algorithm : NULL;
}

fz_device *fz_kem_device(const fz_kem *kem) {
    return kem ? fz_handle_of(kem)->device : NULL;
}

const char *fz_kem_offload(const fz_kem *kem) {
    return kem ? fz_handle_of(kem)->partition.name : NULL;
}
