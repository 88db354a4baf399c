SUMMARY = "The shipped frodo-zynq bitstream, and the device-tree overlay that loads it"
LICENSE = "Apache-2.0"
LIC_FILES_CHKSUM = "file://LICENSE;md5=3b83ef96387f14655fc854ddc3c6bd57"

FRODO_ZYNQ_FILES = "LICENSE overlay/bitstreams"
require frodo-zynq.inc

# Or xc7z010, or xc7z010-kem.
FRODO_ZYNQ_PART ?= "xc7z020"

DEPENDS = "dtc-native"
PACKAGE_ARCH = "${MACHINE_ARCH}"

do_compile() {
    dtc --symbols --quiet --in-format dts --out-format dtb --out ${B}/frodo.dtbo \
        ${S}/overlay/bitstreams/${FRODO_ZYNQ_PART}/frodo.dtso
}

do_install() {
    install -D -m 644 -t ${D}${nonarch_base_libdir}/firmware ${B}/frodo.dtbo \
        ${S}/overlay/bitstreams/${FRODO_ZYNQ_PART}/frodo.bin
}

FILES:${PN} += "${nonarch_base_libdir}/firmware"
