SUMMARY = "FrodoKEM in software or on a Zynq-7000's fabric"
LICENSE = "Apache-2.0"
LIC_FILES_CHKSUM = "file://LICENSE;md5=3b83ef96387f14655fc854ddc3c6bd57"

FRODO_ZYNQ_FILES = "CMakeLists.txt LICENSE driver/frodo_uapi.h hls host overlay/boards.ini overlay/design.ini"
require frodo-zynq.inc

inherit cmake pkgconfig lib_package

EXTRA_OECMAKE = "-DFZ_METER=OFF"

PACKAGECONFIG ??= ""
PACKAGECONFIG[tls] = "-DFZ_TLS=ON,-DFZ_TLS=OFF,openssl"

FILES:${PN} += "${libdir}/ossl-modules ${datadir}/frodozynq"
