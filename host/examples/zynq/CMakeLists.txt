include(../../cmake/overlay.cmake)
set(FZ_UART 0 CACHE STRING "The board's console: UART 0 on a PYNQ-Z2, and 1 on most others")
set(FZ_CPU_MHZ 650 CACHE STRING "The processor's clock: 650 on a PYNQ-Z2, and 667 on most others")
set(FZ_FABRIC_MHZ "" CACHE STRING "The bitstream's clock; if empty, one that suits every default build")
if(NOT FZ_FABRIC_MHZ)
  set(FZ_FABRIC_MHZ ${FZ_SLOWEST_MHZ})
endif()

add_executable(frodo-zynq-bare main.c port.c start.S system.c ../../tools/exchange.c)
set_target_properties(frodo-zynq-bare PROPERTIES SUFFIX .elf POSITION_INDEPENDENT_CODE OFF
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/zynq.ld)
target_include_directories(frodo-zynq-bare PRIVATE ../../tools)
target_compile_definitions(frodo-zynq-bare PRIVATE
  DMA_BASE=${FZ_DMA_BASE} CONSOLE_UART=${FZ_UART} CPU_MHZ=${FZ_CPU_MHZ}
  FABRIC_MHZ=${FZ_FABRIC_MHZ})
target_link_libraries(frodo-zynq-bare PRIVATE frodozynq_static)
target_link_options(frodo-zynq-bare PRIVATE -nostartfiles --specs=nano.specs --specs=nosys.specs
  -T${CMAKE_CURRENT_SOURCE_DIR}/zynq.ld LINKER:--gc-sections LINKER:-z,noexecstack)
install(TARGETS frodo-zynq-bare)
