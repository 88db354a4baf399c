/* OpenSSL's KEM operation. A hybrid's curve acts as a KEM whose ciphertext is a fresh point. */
#ifndef PROVIDER_KEM_H
#define PROVIDER_KEM_H

#include <openssl/core.h>

extern const OSSL_DISPATCH kem_functions[];

#endif
