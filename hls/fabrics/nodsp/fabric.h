// The speed of z7010 with every multiplication in LUTs.
#define FZ_FABRIC_NAME "nodsp"
#define FZ_PART "xc7z020clg400-1"
#define FZ_LANES 2
#define FZ_MULTIPLIERS 32
#define FZ_GENERATOR FZ_SOURCE_SHAKE
#define FZ_USE_DSP 0
#define FZ_KEM 1
