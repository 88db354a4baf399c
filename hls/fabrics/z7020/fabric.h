// The fastest kernel for all twelve algorithms that fits an XC7Z020.
#define FZ_FABRIC_NAME "z7020"
#define FZ_PART "xc7z020clg400-1"
#define FZ_LANES 8
#define FZ_MULTIPLIERS 32
#define FZ_GENERATOR FZ_SOURCE_AES
#define FZ_USE_DSP 1
#define FZ_KEM 1
