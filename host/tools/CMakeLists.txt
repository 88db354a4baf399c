add_executable(frodozynq_tool exchange.c frodozynq.c json.c key_commands.c)
include(../cmake/ini.cmake)
fz_read_ini(boards)
fz_read_ini(design)
foreach(board IN LISTS boards_SECTIONS)
  string(APPEND clocks "{\"${boards.${board}.fabric}\",${boards.${board}.clock_mhz}},")
endforeach()
target_compile_definitions(frodozynq_tool PRIVATE
  FZ_BOARD_CLOCKS=${clocks} FZ_ASSUMED_MHZ=${design.clock.assumed_mhz})
target_link_libraries(frodozynq_tool PRIVATE frodozynq)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(frodozynq_tool PROPERTIES
  OUTPUT_NAME frodozynq INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS frodozynq_tool)
