# Sets FZ_CPU_SOURCES. Files for another processor compile to nothing.
file(GLOB FZ_CPU_SOURCES CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)

include(CheckSymbolExists)
check_symbol_exists(FZ_HAS_NEON ${CMAKE_CURRENT_LIST_DIR}/target.h FZ_HAS_NEON)
if(FZ_HAS_NEON)
  set(CMAKE_ASM_COMPILER_TARGET ${CMAKE_C_COMPILER_TARGET})
  enable_language(ASM)
  file(GLOB assembly CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.S)
  list(APPEND FZ_CPU_SOURCES ${assembly})
  # GCC turns NEON on from inside the file; Clang cannot.
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/neon.c PROPERTIES
    COMPILE_OPTIONS $<$<C_COMPILER_ID:Clang>:-mfpu=neon>)
endif()
