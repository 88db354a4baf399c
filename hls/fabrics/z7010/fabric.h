// The fastest kernel for the SHAKE sets that fits an XC7Z010 beside AMD's DMA.
#define FZ_FABRIC_NAME "z7010"
#define FZ_PART "xc7z010clg400-1"
#define FZ_LANES 2
#define FZ_MULTIPLIERS 32
#define FZ_GENERATOR FZ_SOURCE_SHAKE
#define FZ_USE_DSP 1
#define FZ_KEM 0
