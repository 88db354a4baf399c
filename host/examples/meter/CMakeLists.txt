# The programs use libssl alone: the provider brings FrodoKEM in at run time.
add_library(meter_common OBJECT channel.c database.c http.c program.c)
target_compile_definitions(meter_common PUBLIC _GNU_SOURCE)
target_link_libraries(meter_common PUBLIC OpenSSL::SSL SQLite::SQLite3)

add_executable(frodo-meter meter.c queue.c)
target_link_libraries(frodo-meter PRIVATE meter_common)

add_executable(frodo-meter-server server.c store.c)
target_link_libraries(frodo-meter-server PRIVATE meter_common Threads::Threads)

install(TARGETS frodo-meter frodo-meter-server DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT meter)
