// The kernel has more ports than the part has pins. As behind the DMA, each port meets a flip-flop:
// the inputs come from a shift register, and the outputs fold into another. These are primitives,
// so the kernel's netlist needs no further synthesis.
module pins (
  input wire clock,
  input wire serial_in,
  output wire serial_out
);
  localparam INPUTS = 84, OUTPUTS = 83;
  wire buffered, clk;
  wire [INPUTS:0] in;
  wire [OUTPUTS-1:0] out, mixed;
  wire [OUTPUTS:0] folded;

  IBUF clock_pad (.I(clock), .O(buffered));
  BUFG clock_tree (.I(buffered), .O(clk));
  IBUF in_pad (.I(serial_in), .O(in[0]));
  OBUF out_pad (.I(folded[OUTPUTS]), .O(serial_out));
  assign folded[0] = 1'b0;

  genvar i;
  generate
    for (i = 0; i < INPUTS; i = i + 1) begin : shift
      FDRE #(.INIT(1'b0)) stage (.C(clk), .CE(1'b1), .R(1'b0), .D(in[i]), .Q(in[i+1]));
    end
    for (i = 0; i < OUTPUTS; i = i + 1) begin : fold
      LUT2 #(.INIT(4'h6)) mix (.I0(folded[i]), .I1(out[i]), .O(mixed[i]));
      FDRE #(.INIT(1'b0)) stage (.C(clk), .CE(1'b1), .R(1'b0), .D(mixed[i]), .Q(folded[i+1]));
    end
  endgenerate

  frodo_kernel kernel (
    .ap_clk(clk), .ap_rst_n(in[84]),
    .request_TDATA(in[64:1]), .request_TKEEP(in[72:65]), .request_TSTRB(in[80:73]),
    .request_TLAST(in[81]), .request_TVALID(in[82]), .request_TREADY(out[82]),
    .reply_TDATA(out[63:0]), .reply_TKEEP(out[71:64]), .reply_TSTRB(out[79:72]),
    .reply_TLAST(out[80]), .reply_TVALID(out[81]), .reply_TREADY(in[83])
  );
endmodule
