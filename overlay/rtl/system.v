// Everything in the programmable logic: a DMA with the registers of AMD's, and the accelerator behind
// it. The ports in capitals have the names of the PS7's pins.
module frodo_system #(
  parameter [31:0] BASE = 32'h4040_0000,
  parameter [0:0] GATED = 1
) (
  input wire clk,
  input wire FCLKRESETN,
  output wire mm2s_interrupt,
  output wire s2mm_interrupt,

  input wire MAXIGP0ARVALID,
  output wire MAXIGP0ARREADY,
  input wire [31:0] MAXIGP0ARADDR,
  input wire [3:0] MAXIGP0ARLEN,
  input wire [1:0] MAXIGP0ARBURST,
  input wire [11:0] MAXIGP0ARID,
  output wire MAXIGP0RVALID,
  input wire MAXIGP0RREADY,
  output wire [31:0] MAXIGP0RDATA,
  output wire [1:0] MAXIGP0RRESP,
  output wire MAXIGP0RLAST,
  output wire [11:0] MAXIGP0RID,
  input wire MAXIGP0AWVALID,
  output wire MAXIGP0AWREADY,
  input wire [31:0] MAXIGP0AWADDR,
  input wire [1:0] MAXIGP0AWBURST,
  input wire [11:0] MAXIGP0AWID,
  input wire MAXIGP0WVALID,
  output wire MAXIGP0WREADY,
  input wire [31:0] MAXIGP0WDATA,
  input wire [3:0] MAXIGP0WSTRB,
  input wire MAXIGP0WLAST,
  output wire MAXIGP0BVALID,
  input wire MAXIGP0BREADY,
  output wire [1:0] MAXIGP0BRESP,
  output wire [11:0] MAXIGP0BID,

  output wire SAXIHP0ARVALID,
  input wire SAXIHP0ARREADY,
  output wire [31:0] SAXIHP0ARADDR,
  output wire [3:0] SAXIHP0ARLEN,
  output wire [1:0] SAXIHP0ARSIZE,
  output wire [1:0] SAXIHP0ARBURST,
  output wire [3:0] SAXIHP0ARCACHE,
  output wire [1:0] SAXIHP0ARLOCK,
  output wire [5:0] SAXIHP0ARID,
  input wire SAXIHP0RVALID,
  output wire SAXIHP0RREADY,
  input wire [63:0] SAXIHP0RDATA,
  input wire [1:0] SAXIHP0RRESP,
  input wire SAXIHP0RLAST,
  output wire SAXIHP0AWVALID,
  input wire SAXIHP0AWREADY,
  output wire [31:0] SAXIHP0AWADDR,
  output wire [3:0] SAXIHP0AWLEN,
  output wire [1:0] SAXIHP0AWSIZE,
  output wire [1:0] SAXIHP0AWBURST,
  output wire [3:0] SAXIHP0AWCACHE,
  output wire [1:0] SAXIHP0AWLOCK,
  output wire [5:0] SAXIHP0AWID,
  output wire SAXIHP0WVALID,
  input wire SAXIHP0WREADY,
  output wire [63:0] SAXIHP0WDATA,
  output wire [7:0] SAXIHP0WSTRB,
  output wire SAXIHP0WLAST,
  output wire [5:0] SAXIHP0WID,
  input wire SAXIHP0BVALID,
  output wire SAXIHP0BREADY,
  input wire [1:0] SAXIHP0BRESP
);
  localparam [1:0] OKAY = 0, EIGHT_BYTES = 3, INCREMENTING = 1;
  localparam [3:0] BUFFERABLE_AND_MODIFIABLE = 3;  // as AMD's DMA has it
  assign {MAXIGP0RRESP, MAXIGP0BRESP} = {2{OKAY}};
  assign MAXIGP0BID = MAXIGP0RID;
  assign {SAXIHP0ARSIZE, SAXIHP0AWSIZE} = {2{EIGHT_BYTES}};
  assign {SAXIHP0ARBURST, SAXIHP0AWBURST} = {2{INCREMENTING}};
  assign {SAXIHP0ARCACHE, SAXIHP0AWCACHE} = {2{BUFFERABLE_AND_MODIFIABLE}};
  assign {SAXIHP0ARLOCK, SAXIHP0AWLOCK, SAXIHP0ARID, SAXIHP0AWID, SAXIHP0WID} = 0;
  assign SAXIHP0BREADY = 1;

  // The processor's reset has no clock. A soft reset waits for the bursts that are under way, and
  // then lasts 16 cycles.
  reg [1:0] released = 0;
  reg bus_reset = 1, reset = 1, resetting = 1, kernel_runs = 0;
  reg [4:0] reset_cycles = 0;
  wire [1:0] asks_for_reset, quiet, stop;
  always @(posedge clk) begin
    released <= {released[0], FCLKRESETN};
    bus_reset <= !released[1];
    resetting <= bus_reset || asks_for_reset != 0 || (resetting && !reset_cycles[4]);
    reset <= bus_reset || (resetting && &quiet && &stop && !reset_cycles[4]);
    reset_cycles <= reset && !bus_reset ? reset_cycles + 1'b1 : 5'b0;
    kernel_runs <= !reset;
  end

  wire [4:0] index;
  wire write;
  wire [31:0] written, mm2s_value, s2mm_value;
  frodo_register_port #(.BASE(BASE)) registers (
    .clk(clk), .reset(bus_reset),
    .arvalid(MAXIGP0ARVALID), .arready(MAXIGP0ARREADY), .araddr(MAXIGP0ARADDR),
    .arlen(MAXIGP0ARLEN), .arburst(MAXIGP0ARBURST), .arid(MAXIGP0ARID),
    .rvalid(MAXIGP0RVALID), .rready(MAXIGP0RREADY), .rdata(MAXIGP0RDATA), .rlast(MAXIGP0RLAST),
    .awvalid(MAXIGP0AWVALID), .awready(MAXIGP0AWREADY), .awaddr(MAXIGP0AWADDR),
    .awburst(MAXIGP0AWBURST), .awid(MAXIGP0AWID),
    .wvalid(MAXIGP0WVALID), .wready(MAXIGP0WREADY), .wdata(MAXIGP0WDATA), .wstrb(MAXIGP0WSTRB),
    .wlast(MAXIGP0WLAST), .bvalid(MAXIGP0BVALID), .bready(MAXIGP0BREADY), .id(MAXIGP0RID),
    .index(index), .value(mm2s_value | s2mm_value), .write(write), .written(written)
  );

  wire [31:0] mm2s_address, s2mm_address;
  wire [25:0] mm2s_length, s2mm_length, s2mm_moved;
  wire [2:0] mm2s_failure, s2mm_failure;
  wire [1:0] start, done, failed;
  frodo_channel #(.FIRST(0)) mm2s_channel (
    .clk(clk), .reset(reset), .resetting(resetting),
    .index(index), .value(mm2s_value), .write(write), .written(written),
    .asks_for_reset(asks_for_reset[0]), .interrupt(mm2s_interrupt),
    .address(mm2s_address), .length(mm2s_length), .start(start[0]), .stop(stop[0]),
    .quiet(quiet[0]), .done(done[0]), .moved(mm2s_length), .failure(mm2s_failure),
    .failed(failed[0]), .shut_down(|failed)
  );
  frodo_channel #(.FIRST(12)) s2mm_channel (
    .clk(clk), .reset(reset), .resetting(resetting),
    .index(index), .value(s2mm_value), .write(write), .written(written),
    .asks_for_reset(asks_for_reset[1]), .interrupt(s2mm_interrupt),
    .address(s2mm_address), .length(s2mm_length), .start(start[1]), .stop(stop[1]),
    .quiet(quiet[1]), .done(done[1]), .moved(s2mm_moved), .failure(s2mm_failure),
    .failed(failed[1]), .shut_down(|failed)
  );

  wire request_valid, request_ready, request_last, reply_valid, reply_ready, reply_last;
  wire [7:0] request_keep, reply_keep;
  wire [63:0] request_data, reply_data;
  frodo_mm2s mm2s (
    .clk(clk), .reset(reset),
    .address(mm2s_address), .length(mm2s_length), .start(start[0]), .stop(stop[0]),
    .quiet(quiet[0]), .done(done[0]), .failure(mm2s_failure),
    .arvalid(SAXIHP0ARVALID), .arready(SAXIHP0ARREADY), .araddr(SAXIHP0ARADDR),
    .arlen(SAXIHP0ARLEN), .rvalid(SAXIHP0RVALID), .rready(SAXIHP0RREADY), .rresp(SAXIHP0RRESP),
    .rdata(SAXIHP0RDATA), .rlast(SAXIHP0RLAST),
    .tvalid(request_valid), .tready(request_ready), .tdata(request_data), .tkeep(request_keep),
    .tlast(request_last)
  );
  frodo_accelerator #(.GATED(GATED)) accelerator (
    .ap_clk(clk), .ap_rst_n(kernel_runs),
    .request_TVALID(request_valid), .request_TREADY(request_ready), .request_TDATA(request_data),
    .request_TKEEP(request_keep), .request_TSTRB(request_keep), .request_TLAST(request_last),
    .reply_TVALID(reply_valid), .reply_TREADY(reply_ready), .reply_TDATA(reply_data),
    .reply_TKEEP(reply_keep), .reply_TSTRB(), .reply_TLAST(reply_last)
  );
  frodo_s2mm s2mm (
    .clk(clk), .reset(reset),
    .address(s2mm_address), .length(s2mm_length), .start(start[1]), .stop(stop[1]),
    .quiet(quiet[1]), .done(done[1]), .moved(s2mm_moved), .failure(s2mm_failure),
    .tvalid(reply_valid), .tready(reply_ready), .tdata(reply_data), .tkeep(reply_keep),
    .tlast(reply_last),
    .awvalid(SAXIHP0AWVALID), .awready(SAXIHP0AWREADY), .awaddr(SAXIHP0AWADDR),
    .awlen(SAXIHP0AWLEN), .wvalid(SAXIHP0WVALID), .wready(SAXIHP0WREADY), .wdata(SAXIHP0WDATA),
    .wstrb(SAXIHP0WSTRB), .wlast(SAXIHP0WLAST), .bvalid(SAXIHP0BVALID), .bresp(SAXIHP0BRESP)
  );
endmodule
