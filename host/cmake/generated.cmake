# Made from overlay/boards.ini and design.ini by `make save-includes`. Do not edit.
set(FZ_INI_CHECKSUM [[1591846354]])
set(FZ_DMA_BASE [[0x40400000]])
set(FZ_DMA_INSTANCE [[axi_dma_0]])
set(FZ_BOARD_CLOCKS [[{"z7020",166.667},{"z7010",166.667},{"z7010-kem",166.667},]])
set(FZ_ASSUMED_MHZ [[100]])
set(FZ_SLOWEST_MHZ [[100]])
