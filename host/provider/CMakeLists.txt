add_library(frodozynq_provider MODULE
  algorithms.c backend.c curve.c decoder.c encoder.c groups.c kem.c keys.c provider.c)
set_target_properties(frodozynq_provider PROPERTIES PREFIX "" OUTPUT_NAME frodozynq)
target_compile_definitions(frodozynq_provider PRIVATE _GNU_SOURCE)
target_link_libraries(frodozynq_provider PRIVATE frodozynq_static OpenSSL::Crypto)
# Only the entry point is exported, so an application may link another libfrodozynq of its own.
target_link_options(frodozynq_provider PRIVATE
  LINKER:--exclude-libs,ALL LINKER:-z,now LINKER:-z,relro)

install(TARGETS frodozynq_provider DESTINATION ${CMAKE_INSTALL_LIBDIR}/ossl-modules)
install(FILES openssl.cnf DESTINATION ${CMAKE_INSTALL_DATADIR}/frodozynq)
