// The slave on the processor's AXI3 port. It serves one transaction at a time, and answers every
// address and burst with OKAY, because a missing answer would hang the CPU. As on AMD's DMA, a write
// replaces a whole register.
module frodo_register_port #(
  parameter [31:0] BASE = 0
) (
  input wire clk,
  input wire reset,

  input wire arvalid,
  output reg arready,
  input wire [31:0] araddr,
  input wire [3:0] arlen,
  input wire [1:0] arburst,
  input wire [11:0] arid,
  output reg rvalid,
  input wire rready,
  output reg [31:0] rdata,
  output reg rlast,
  input wire awvalid,
  output reg awready,
  input wire [31:0] awaddr,
  input wire [1:0] awburst,
  input wire [11:0] awid,
  input wire wvalid,
  output reg wready,
  input wire [31:0] wdata,
  input wire [3:0] wstrb,
  input wire wlast,
  output reg bvalid,
  input wire bready,
  output reg [11:0] id,

  output reg [4:0] index,  // of a 32-bit register
  input wire [31:0] value,
  output reg write,
  output reg [31:0] written
);
  localparam FIXED = 2'b00;
  reg idle, fetching, storing, last_store, ours, advances;
  reg [4:0] read_matches, write_matches;
  reg [3:0] reads_left;
  wire read_taken = rvalid && rready;
  wire write_taken = wvalid && wready;

  // An address stands still for a cycle before it is taken. That cycle compares it in five pieces.
  function [4:0] like_base(input [31:7] address);
    integer i;
    for (i = 0; i < 5; i = i + 1) like_base[i] = address[7+5*i +: 5] == BASE[7+5*i +: 5];
  endfunction

  always @(posedge clk) begin
    arready <= idle && arvalid && !awvalid;
    awready <= idle && awvalid;
    idle <= idle ? !(arvalid || awvalid) : (read_taken && rlast) || (bvalid && bready);
    read_matches <= like_base(araddr[31:7]);
    write_matches <= like_base(awaddr[31:7]);
    if (arready || awready) begin
      id <= arready ? arid : awid;
      index <= arready ? araddr[6:2] : awaddr[6:2];
      ours <= arready ? &read_matches : &write_matches;
      advances <= (arready ? arburst : awburst) != FIXED;
      reads_left <= arlen;
    end else if (fetching || storing) begin
      index <= index + {4'b0, advances};
      ours <= ours && !(advances && &index);
      reads_left <= reads_left - 1'b1;
    end

    fetching <= arready || (read_taken && !rlast);
    rvalid <= fetching || (rvalid && !rready);
    if (fetching) begin
      rdata <= ours ? value : 32'b0;
      rlast <= reads_left == 0;
    end

    wready <= awready || (storing && !last_store) || (wready && !wvalid);
    storing <= write_taken;
    write <= write_taken && ours && wstrb != 0;
    written <= wdata;
    last_store <= wlast;
    bvalid <= (storing && last_store) || (bvalid && !bready);

    if (reset) begin
      {arready, awready, fetching, rvalid, wready, storing, write, bvalid} <= 0;
      idle <= 1;
    end
  end
endmodule
