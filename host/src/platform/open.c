/* Opening and closing an fz_kem. */
#include "kem/context.h"

#include <stdlib.h>

static fz_status create(fz_kem **opened, const fz_algorithm *algorithm, const fz_config *config,
                        fz_report *report) {
    fz_kem kem = {
        .params = fz_params_of(algorithm),
        .random = {config->random, config->random_context,
                   config->timeout_ms ? config->timeout_ms : FZ_DEFAULT_TIMEOUT_MS},
        .flags = config->flags,
    };
    fz_status status = FZ_OK;
    if (config->device)
        kem.device = fz_device_share(config->device);
    else
        status = fz_device_create(&kem.device, config, report);
    if (status)
        return status;

    status =
        fz_partition_choose(&kem.partition, config->offload, kem.params, &kem.device->info, report);
    *opened = status ? NULL : malloc(sizeof kem);
    if (!*opened) {
        fz_device_close(kem.device);
        return status ? status : FZ_ERROR_MEMORY;
    }
    **opened = kem;
    return FZ_OK;
}

fz_status fz_open(fz_kem **kem, const char *name, const fz_config *given, fz_report *report) {
    struct fz_call call;
    fz_config config;
    const fz_algorithm *algorithm = fz_algorithm_find(name);
    fz_status status = fz_opening(&call, &config, given, report);
    if (kem)
        *kem = NULL;
    else
        status = fz_fail(call.report, FZ_ERROR_ARGUMENT, "the place for the handle is NULL");
    if (!status && !algorithm)
        status = fz_fail(report, FZ_ERROR_ARGUMENT,
                         "unknown algorithm \"%.60s\": use [e]FrodoKEM-{640,976,1344}-{SHAKE,AES}",
                         name);
    if (status && !config.device)
        fz_port_close(config.port);
    return fz_call_end(&call, status ? status : create(kem, algorithm, &config, report));
}

void fz_close(fz_kem *kem) {
    if (kem)
        fz_device_close(kem->device);
    free(kem);
}

const fz_algorithm *fz_kem_algorithm(const fz_kem *kem) {
    return kem ? &kem->params->algorithm : NULL;
}

fz_device *fz_kem_device(const fz_kem *kem) {
    return kem ? kem->device : NULL;
}

const char *fz_kem_offload(const fz_kem *kem) {
    return kem ? kem->partition.name : NULL;
}
