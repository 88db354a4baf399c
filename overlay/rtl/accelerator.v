// The kernel behind the job gate. A user's kernel gets no gate, since it may keep state between
// packets and need not answer each with one.
module frodo_accelerator #(
  parameter [0:0] GATED = 1
) (
  input wire ap_clk,
  input wire ap_rst_n,

  input wire [63:0] request_TDATA,
  input wire [7:0] request_TKEEP,
  input wire [7:0] request_TSTRB,
  input wire request_TLAST,
  input wire request_TVALID,
  output wire request_TREADY,

  output wire [63:0] reply_TDATA,
  output wire [7:0] reply_TKEEP,
  output wire [7:0] reply_TSTRB,
  output wire reply_TLAST,
  output wire reply_TVALID,
  input wire reply_TREADY
);
  wire kernel_resetn, in_last, in_valid, in_ready, out_last, out_valid, out_ready;
  wire [7:0] in_keep, out_keep;
  wire [63:0] in_data, out_data;

  frodo_kernel kernel (
    .ap_clk(ap_clk), .ap_rst_n(kernel_resetn),
    .request_TDATA(in_data), .request_TKEEP(in_keep), .request_TSTRB(request_TSTRB),
    .request_TLAST(in_last), .request_TVALID(in_valid), .request_TREADY(in_ready),
    .reply_TDATA(out_data), .reply_TKEEP(out_keep), .reply_TSTRB(reply_TSTRB),
    .reply_TLAST(out_last), .reply_TVALID(out_valid), .reply_TREADY(out_ready)
  );

  generate
    if (GATED) begin : gated
      frodo_gate gate (
        .clk(ap_clk), .resetn(ap_rst_n), .kernel_resetn(kernel_resetn),
        .s_request_tdata(request_TDATA), .s_request_tkeep(request_TKEEP),
        .s_request_tlast(request_TLAST), .s_request_tvalid(request_TVALID),
        .s_request_tready(request_TREADY),
        .m_request_tdata(in_data), .m_request_tkeep(in_keep), .m_request_tlast(in_last),
        .m_request_tvalid(in_valid), .m_request_tready(in_ready),
        .s_reply_tdata(out_data), .s_reply_tkeep(out_keep), .s_reply_tlast(out_last),
        .s_reply_tvalid(out_valid), .s_reply_tready(out_ready),
        .m_reply_tdata(reply_TDATA), .m_reply_tkeep(reply_TKEEP), .m_reply_tlast(reply_TLAST),
        .m_reply_tvalid(reply_TVALID), .m_reply_tready(reply_TREADY)
      );
    end else begin : direct
      assign {kernel_resetn, request_TREADY, out_ready} = {ap_rst_n, in_ready, reply_TREADY};
      assign {in_data, in_keep, in_last, in_valid} =
          {request_TDATA, request_TKEEP, request_TLAST, request_TVALID};
      assign {reply_TDATA, reply_TKEEP, reply_TLAST, reply_TVALID} =
          {out_data, out_keep, out_last, out_valid};
    end
  endgenerate
endmodule
