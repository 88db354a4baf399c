// Reads memory into a stream. A burst stays within 128 aligned bytes, so it has at most 16 beats and
// crosses no 4 KiB boundary.
module frodo_mm2s (
  input wire clk,
  input wire reset,

  input wire [31:0] address,
  input wire [25:0] length,
  input wire start,
  input wire stop,
  output wire quiet,
  output reg done,
  output reg [2:0] failure,

  output reg arvalid,
  input wire arready,
  output wire [31:0] araddr,
  output reg [3:0] arlen,
  input wire rvalid,
  output reg rready,
  input wire [63:0] rdata,
  input wire [1:0] rresp,
  input wire rlast,

  output wire tvalid,
  input wire tready,
  output reg [63:0] tdata,
  output wire [7:0] tkeep,
  output wire tlast
);
  // The port's own FIFO has room for eight bursts, so holding RREADY low never blocks the memory.
  localparam MOST_BURSTS = 6;
  reg [28:0] word;
  reg [22:0] further;  // the beats that are still to be asked for, less one
  reg [2:0] bursts;    // asked for, and not yet received
  reg [7:0] last_keep;
  reg asking, sizing, final_burst, asked, burst_ended, failed, whole_words;
  // The port's pins are slow and far from the kernel, so a beat rests in registers between them.
  // RREADY is a register too, and `spare` holds the beat that comes as it falls.
  reg valid, last;
  reg [1:0] response;
  reg [66:0] spare;

  wire [3:0] to_boundary = ~word[3:0];
  wire discards = stop || failed;
  wire leaves = tready || discards || response[1];
  wire taken = valid && leaves;
  // `bursts` counts an end one cycle late.
  wire in_final_burst = !asking && bursts == (burst_ended ? 2 : 1);

  assign araddr = {word, 3'b0};
  assign tvalid = valid && !response[1] && !discards;
  assign tlast = last && in_final_burst;
  assign tkeep = tlast ? last_keep : 8'hFF;
  assign quiet = bursts == 0 && !sizing;

  always @(posedge clk) begin
    sizing <= asking && !discards && !sizing && !arvalid && !asked && bursts < MOST_BURSTS;
    if (!sizing && !arvalid && !asked) begin
      final_burst <= further[22:4] == 0 && further[3:0] <= to_boundary;
    end
    if (sizing) arlen <= final_burst ? further[3:0] : to_boundary;
    arvalid <= sizing || (arvalid && !arready);
    asked <= arvalid && arready;
    if (asked) begin
      word <= {word[28:4] + 1'b1, 4'b0};
      further <= further + {19'h7FFFF, ~arlen};
    end
    if ((sizing && final_burst) || stop) asking <= 0;

    if (rready) spare <= {rresp, rlast, rdata};
    if (leaves || !valid) begin
      {response, last, tdata} <= rready ? {rresp, rlast, rdata} : spare;
      valid <= rvalid || !rready;
    end
    rready <= leaves || !valid || (rready && !rvalid);

    burst_ended <= taken && last;
    bursts <= bursts + {2'b0, sizing} - {2'b0, burst_ended};
    done <= tvalid && tready && tlast;
    failure <= taken && response[1] && !discards ? {response[0], !response[0], 1'b0} : 3'b0;
    if (taken && response[1]) failed <= 1;

    whole_words <= length[2:0] == 0;  // The length is set a cycle before the start.
    if (start) begin
      word <= address[31:3];
      further <= length[25:3] - {22'b0, whole_words};
      last_keep <= whole_words ? 8'hFF : ~(8'hFF << length[2:0]);
      {asking, failed} <= 2'b10;
    end
    if (reset) {asking, sizing, arvalid, asked, burst_ended, bursts, done, failure, failed} <= 0;
    if (reset) {valid, rready} <= 2'b01;
  end
endmodule
