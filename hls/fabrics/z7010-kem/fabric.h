// The whole KEM on an XC7Z010. It leaves room for our DMA, but not for AMD's.
#define FZ_FABRIC_NAME "z7010-kem"
#define FZ_PART "xc7z010clg400-1"
#define FZ_LANES 2
#define FZ_MULTIPLIERS 32
#define FZ_GENERATOR FZ_SOURCE_SHAKE
#define FZ_USE_DSP 1
#define FZ_KEM 1
