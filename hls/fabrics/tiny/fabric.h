// One Keccak core and four DSPs, for a fabric that is mostly taken.
#define FZ_FABRIC_NAME "tiny"
#define FZ_PART "xc7z010clg400-1"
#define FZ_LANES 1
#define FZ_MULTIPLIERS 4
#define FZ_GENERATOR FZ_SOURCE_SHAKE
#define FZ_USE_DSP 1
#define FZ_KEM 0
