file(GLOB sources CONFIGURE_DEPENDS src/kem/*.c src/kem/keys/*.c src/device/*.c src/platform/*.c)
include(src/kem/cpu/cpu.cmake)

if(CMAKE_SYSTEM_NAME STREQUAL Generic)
  include(cmake/bare.cmake)
  include(cmake/install.cmake)
  if(FZ_HAS_NEON AND DEVICE IN_LIST kept)
    add_subdirectory(examples/zynq)
  endif()
  return()
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# The public headers and the wire protocol, for backend modules.
add_library(frodozynq_headers INTERFACE)
target_include_directories(frodozynq_headers INTERFACE include ${PROJECT_SOURCE_DIR}/hls)

file(GLOB platform CONFIGURE_DEPENDS src/platform/posix/*.c)
add_library(frodozynq_objects OBJECT ${sources} ${platform} ${FZ_CPU_SOURCES})
target_include_directories(frodozynq_objects PUBLIC src ${PROJECT_SOURCE_DIR}/driver)
target_compile_definitions(frodozynq_objects PUBLIC _GNU_SOURCE)
# Lazy binding would save registers that hold secrets on the stack, below what is wiped.
target_compile_options(frodozynq_objects PRIVATE -fno-plt)
target_link_libraries(frodozynq_objects PUBLIC frodozynq_headers)

add_library(frodozynq SHARED $<TARGET_OBJECTS:frodozynq_objects>)
set_target_properties(frodozynq PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(frodozynq PRIVATE LINKER:-z,now LINKER:-z,relro LINKER:-z,noexecstack)

add_library(frodozynq_static STATIC $<TARGET_OBJECTS:frodozynq_objects>)
set_target_properties(frodozynq_static PROPERTIES OUTPUT_NAME frodozynq)

foreach(library frodozynq frodozynq_static)
  add_library(frodozynq::${library} ALIAS ${library})
  target_link_libraries(${library} PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

install(TARGETS frodozynq EXPORT frodozynq)
include(cmake/install.cmake)

if(FZ_XRT)
  add_subdirectory(xrt)
endif()
if(FZ_TOOLS)
  add_subdirectory(tools)
endif()

# Sets `found`. A part that was asked for by name must not be left out.
function(find_for_part option part debian_package package)
  if(${option})
    find_package(${package} ${ARGN})
  endif()
  set(found ${${package}_FOUND} PARENT_SCOPE)
  if(${option} STREQUAL AUTO AND NOT ${package}_FOUND)
    message(STATUS "Leaving out ${part}: ${package} is missing (${debian_package})")
  elseif(${option} AND NOT ${package}_FOUND)
    message(FATAL_ERROR "${option} asks for ${part}, but ${package} is missing "
      "(${debian_package}). For a cross build, see docs/embedded-linux.md.")
  endif()
endfunction()

if(FZ_METER AND NOT FZ_METER STREQUAL AUTO)
  set(FZ_TLS ON)
endif()
find_for_part(FZ_TLS "the OpenSSL provider" libssl-dev OpenSSL 3)
if(found)
  add_subdirectory(provider)
  find_for_part(FZ_METER "the meter" libsqlite3-dev SQLite3)
  if(found)
    add_subdirectory(examples/meter)
  endif()
endif()
