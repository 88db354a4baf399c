# The library with no operating system: static, and less what FZ_WITHOUT names.
set(parts SHAKE AES 640 976 1344 DEVICE)
set(FZ_WITHOUT "" CACHE STRING "What to leave out: some of ${parts}")
string(TOUPPER "${FZ_WITHOUT}" without)
string(REGEX MATCHALL "[^;, ]+" without "${without}")
set(kept ${parts})
foreach(part IN LISTS without)
  if(NOT part IN_LIST parts)
    message(FATAL_ERROR "FZ_WITHOUT takes some of ${parts}, not ${part}")
  endif()
  list(REMOVE_ITEM kept ${part})
endforeach()
if(NOT kept MATCHES "(SHAKE|AES);[0-9]")
  message(FATAL_ERROR "FZ_WITHOUT leaves no algorithm")
elseif(DEVICE IN_LIST kept AND NOT kept MATCHES "SHAKE.*640")
  message(FATAL_ERROR "FZ_WITHOUT: the device's self-test needs SHAKE and 640, so leave out DEVICE too")
endif()
list(TRANSFORM without PREPEND FZ_WITHOUT_)

file(GLOB platform CONFIGURE_DEPENDS src/platform/bare/*.c)
add_library(frodozynq_static STATIC ${sources} ${platform} ${FZ_CPU_SOURCES})
add_library(frodozynq::frodozynq_static ALIAS frodozynq_static)
set_target_properties(frodozynq_static PROPERTIES
  OUTPUT_NAME frodozynq POSITION_INDEPENDENT_CODE OFF)
target_compile_definitions(frodozynq_static PRIVATE _GNU_SOURCE ${without})
# The linker's --gc-sections then drops what is not called. newlib's uint32_t is a long, of the
# same size as the int that the messages' formats name.
target_compile_options(frodozynq_static PRIVATE -ffunction-sections -fdata-sections -Wno-format)
target_include_directories(frodozynq_static
  PRIVATE src src/kem/cpu ${PROJECT_SOURCE_DIR}/hls
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
