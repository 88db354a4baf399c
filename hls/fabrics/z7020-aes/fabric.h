// Half of z7020's lanes, with its speed for the AES sets.
#define FZ_FABRIC_NAME "z7020-aes"
#define FZ_PART "xc7z020clg400-1"
#define FZ_LANES 4
#define FZ_MULTIPLIERS 32
#define FZ_GENERATOR FZ_SOURCE_AES
#define FZ_USE_DSP 1
#define FZ_KEM 1
