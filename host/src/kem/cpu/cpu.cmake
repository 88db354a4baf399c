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

check_symbol_exists(FZ_HAS_M4 ${CMAKE_CURRENT_LIST_DIR}/target.h FZ_HAS_M4)
if(FZ_HAS_M4)
  enable_language(ASM)
  find_package(Python3 3.10 REQUIRED)
  set(m4 ${CMAKE_CURRENT_LIST_DIR}/m4)
  file(GLOB scripts CONFIGURE_DEPENDS ${m4}/*.py)
  add_custom_command(OUTPUT m4.S DEPENDS ${scripts}
    COMMAND Python3::Interpreter -B ${m4}/generate.py m4.S)
  list(APPEND FZ_CPU_SOURCES ${m4}/m4.c ${m4}/products.S ${CMAKE_CURRENT_BINARY_DIR}/m4.S)
endif()
