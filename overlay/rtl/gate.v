// Starts each job from a known state, whatever a fault did to the last one or in between. It resets
// the kernel as a request arrives and when the reply has left, keeps the next request out until
// then, and lets no beat out between jobs. Vivado infers the four streams from their names (UG994).
module frodo_gate (
  (* X_INTERFACE_INFO = "xilinx.com:signal:clock:1.0 clk CLK" *)
  (* X_INTERFACE_PARAMETER = "ASSOCIATED_BUSIF s_request:m_request:s_reply:m_reply, ASSOCIATED_RESET resetn:kernel_resetn" *)
  input wire clk,
  (* X_INTERFACE_INFO = "xilinx.com:signal:reset:1.0 resetn RST" *)
  (* X_INTERFACE_PARAMETER = "POLARITY ACTIVE_LOW" *)
  input wire resetn,
  (* X_INTERFACE_INFO = "xilinx.com:signal:reset:1.0 kernel_resetn RST" *)
  (* X_INTERFACE_PARAMETER = "POLARITY ACTIVE_LOW" *)
  output reg kernel_resetn,

  input wire [63:0] s_request_tdata,
  input wire [7:0] s_request_tkeep,
  input wire s_request_tlast,
  input wire s_request_tvalid,
  output wire s_request_tready,
  output wire [63:0] m_request_tdata,
  output wire [7:0] m_request_tkeep,
  output wire m_request_tlast,
  output wire m_request_tvalid,
  input wire m_request_tready,

  input wire [63:0] s_reply_tdata,
  input wire [7:0] s_reply_tkeep,
  input wire s_reply_tlast,
  input wire s_reply_tvalid,
  output wire s_reply_tready,
  output wire [63:0] m_reply_tdata,
  output wire [7:0] m_reply_tkeep,
  output wire m_reply_tlast,
  output wire m_reply_tvalid,
  input wire m_reply_tready
);
  reg starting;   // the kernel is being reset for the request that waits
  reg receiving;  // that request may pass
  reg running;
  reg replying;   // the reset has reached the kernel's last FIFO, so its reply may pass
  reg ended;

  assign {m_request_tdata, m_request_tkeep} = {s_request_tdata, s_request_tkeep};
  assign m_request_tlast = s_request_tlast;
  assign m_request_tvalid = s_request_tvalid && receiving;
  assign s_request_tready = m_request_tready && receiving;

  assign {m_reply_tdata, m_reply_tkeep} = {s_reply_tdata, s_reply_tkeep};
  assign m_reply_tlast = s_reply_tlast;
  // If a reply ended before its request, the rest of that would pass for a job, and its reply would
  // reach the next. Such an end is dropped, so the host's deadline clears everything.
  assign m_reply_tvalid = s_reply_tvalid && replying && !(receiving && s_reply_tlast);
  assign s_reply_tready = m_reply_tready;

  wire arrives = s_request_tvalid && !starting && !running;
  wire request_ends = m_request_tvalid && m_request_tready && m_request_tlast;
  wire reply_ends = m_reply_tvalid && m_reply_tready && m_reply_tlast;

  always @(posedge clk) begin
    starting <= arrives;
    receiving <= starting || (receiving && running && !request_ends);
    running <= starting || (running && !reply_ends);
    replying <= running && !reply_ends;
    ended <= reply_ends;
    kernel_resetn <= !arrives && !ended;
    if (!resetn) {starting, receiving, running, replying, ended, kernel_resetn} <= 0;
  end
endmodule
