// The registers that both directions have, as in the direct mode of AMD's AXI DMA (PG021).
module frodo_channel #(
  parameter [4:0] FIRST = 0  // the index of its DMACR
) (
  input wire clk,
  input wire reset,
  input wire resetting,

  input wire [4:0] index,
  output wire [31:0] value,
  input wire write,
  input wire [31:0] written,
  output wire asks_for_reset,
  output reg interrupt,

  output reg [31:0] address,
  output reg [25:0] length,
  output reg start,
  output reg stop,   // abandon the transfer, but finish the bursts that the bus knows of
  input wire quiet,  // there are none
  input wire done,
  input wire [25:0] moved,
  input wire [2:0] failure,  // decode, slave and internal error
  output reg failed,
  input wire shut_down  // either channel has failed
);
  localparam [4:0] DMACR = FIRST, DMASR = FIRST + 1, ADDRESS = FIRST + 6, LENGTH = FIRST + 10;
  localparam RUN = 0, RESET = 2, COMPLETION = 12, ERROR = 14;
  reg run, halted, idle, busy, loaded;
  reg completion_enabled, error_enabled, completed, erred;
  reg [2:0] errors;

  wire [31:0] control = {16'h0001, 1'b0, error_enabled, 1'b0, completion_enabled, 9'b0, resetting,
                         1'b1, run};
  wire [31:0] status = {17'b0, erred, 1'b0, completed, 5'b0, errors, 2'b0, idle, halted};
  assign value = index == DMACR ? control
               : index == DMASR ? status
               : index == ADDRESS ? address
               : index == LENGTH ? {6'b0, length} : 32'b0;
  assign asks_for_reset = write && index == DMACR && written[RESET];
  wire loads = write && index == LENGTH && !busy;

  always @(posedge clk) begin
    if (write && index == DMACR) begin
      run <= written[RUN] && !shut_down;
      completion_enabled <= written[COMPLETION];
      error_enabled <= written[ERROR];
    end
    if (write && index == DMASR) begin
      completed <= completed && !written[COMPLETION];
      erred <= erred && !written[ERROR];
    end
    if (write && index == ADDRESS) address <= written;
    if (loads) length <= written[25:0];

    loaded <= loads;
    start <= loaded && length != 0 && !stop;
    if (start) {busy, idle} <= 2'b10;
    if (done) begin
      {busy, idle, completed} <= 3'b011;
      length <= moved;
    end
    errors <= errors | failure;
    if (failure != 0) {failed, erred} <= 2'b11;
    // A driver that waits only for a completion must wake too.
    if (shut_down && run) {run, completed} <= 2'b01;

    // Once begun, a stop lasts until the bus is quiet, even if Run is set again.
    stop <= !run || resetting || (stop && !quiet);
    halted <= stop && quiet;
    if (stop && quiet) {busy, idle} <= 2'b00;
    interrupt <= (completed && completion_enabled) || (erred && error_enabled);

    if (reset) begin
      {run, idle, busy, loaded, start, errors, failed, interrupt} <= 0;
      {completion_enabled, error_enabled, completed, erred, address, length} <= 0;
      {stop, halted} <= 2'b11;
    end
  end
endmodule
