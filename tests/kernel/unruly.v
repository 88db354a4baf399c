// A kernel that never comes to rest. It takes every beat, and from a request's end or a beat that is
// not zero it sends packets of eight beats for ever. Each beat counts the beats taken since the last
// reset, and in its high half the cycles spent in reset.
module frodo_kernel (
    input ap_clk,
    input ap_rst_n,
    input [63:0] request_TDATA,
    input [7:0] request_TKEEP,
    input [7:0] request_TSTRB,
    input request_TLAST,
    input request_TVALID,
    output request_TREADY,
    output [63:0] reply_TDATA,
    output [7:0] reply_TKEEP,
    output [7:0] reply_TSTRB,
    output reply_TLAST,
    output reg reply_TVALID,
    input reply_TREADY
);
  reg [31:0] taken, resets = 0;
  reg [2:0] sent;

  assign {request_TREADY, reply_TKEEP, reply_TSTRB} = ~17'b0;
  assign reply_TDATA = {resets, taken};
  assign reply_TLAST = &sent;

  always @(posedge ap_clk) begin
    if (request_TVALID) taken <= taken + 1;
    if (request_TVALID && (request_TLAST || request_TDATA != 0)) reply_TVALID <= 1;
    if (reply_TVALID && reply_TREADY) sent <= sent + 1;
    if (!ap_rst_n) {taken, sent, reply_TVALID, resets} <= {36'b0, resets + 32'd1};
  end
endmodule
