cmake_minimum_required(VERSION 3.18)

file(STRINGS host/include/frodozynq.h FZ_VERSION REGEX "^#define FZ_VERSION ")
string(REGEX MATCH "[0-9.]+" FZ_VERSION "${FZ_VERSION}")
project(frodozynq VERSION ${FZ_VERSION} LANGUAGES C
        DESCRIPTION "FrodoKEM in software or on a Zynq-7000's fabric")

option(FZ_SIM "Build the simulated backends (needs a C++ compiler)" OFF)
option(FZ_XRT "Build the xrt backend (needs XRT and a C++ compiler)" OFF)
option(FZ_TOOLS "Build the command-line tools" ON)
set(FZ_TLS AUTO CACHE STRING "Build the OpenSSL provider: ON, OFF, or AUTO if OpenSSL 3 is found")
set(FZ_METER AUTO CACHE STRING "Build the meter with it: ON, OFF, or AUTO if SQLite is found")
option(FZ_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(FZ_SIM OR FZ_XRT)
  enable_language(CXX)
endif()

include(GNUInstallDirs)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The library looks for backend modules beside itself.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra $<$<BOOL:${FZ_WERROR}>:-Werror>
  "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes>")

add_subdirectory(host)
if(FZ_SIM)
  add_subdirectory(sim)
endif()
