// A stream. `room` and `valid` are registers, so no path leads through it within a cycle.
// The writer pushes only if there is room, and the reader pops only what is valid.
module fifo #(
  parameter WIDTH = 1,
  parameter DEPTH = 2
) (
  input wire clk,
  input wire rst_n,
  input wire [WIDTH-1:0] data,
  input wire push,
  output reg room,
  output wire [WIDTH-1:0] head,
  input wire pop,
  output reg valid
);
  localparam BITS = DEPTH > 2 ? $clog2(DEPTH) : 1;
  wire next_valid, one_free;

  always @(posedge clk) begin
    if (push != pop) room <= pop || !one_free;
    valid <= next_valid;
    if (!rst_n) {room, valid} <= 2'b10;
  end

  generate
    if (DEPTH == 1) begin : single
      reg [WIDTH-1:0] front;
      always @(posedge clk) if (room) front <= data;
      assign head = front;
      assign next_valid = push || (valid && !pop);
      assign one_free = 1'b1;
    end else if (DEPTH == 2) begin : double
      reg [WIDTH-1:0] front, back;
      always @(posedge clk) begin
        if (room) back <= data;
        if (pop || !valid) front <= room ? data : back;
      end
      assign head = front;
      assign next_valid = push || !room || (valid && !pop);
      assign one_free = valid;
    end else if (DEPTH > 64) begin : deep
      // A block RAM's read takes a cycle, so a word passes through the RAM's output register.
      (* ram_style = "block", no_rw_check *) reg [WIDTH-1:0] words [0:(1 << BITS) - 1];
      reg [WIDTH-1:0] front;
      reg [BITS-1:0] first, next;
      reg [BITS:0] held;
      wire fetch = first != next && (pop || !valid);
      always @(posedge clk) begin
        if (push) words[next] <= data;
        if (fetch) front <= words[first];
        if (push) next <= next + 1'b1;
        if (fetch) first <= first + 1'b1;
        if (push != pop) held <= held + {{BITS{pop}}, 1'b1};
        if (!rst_n) {first, next, held} <= 0;
      end
      assign head = front;
      assign next_valid = fetch || (valid && !pop);
      assign one_free = {{31 - BITS{1'b0}}, held} == DEPTH - 1;
    end else begin : ring
      (* ram_style = "distributed" *) reg [WIDTH-1:0] words [0:(1 << BITS) - 1];
      reg [BITS-1:0] first, next;
      wire [BITS-1:0] held = next - first;
      always @(posedge clk) begin
        if (push) words[next] <= data;
        if (push) next <= next + 1'b1;
        if (pop) first <= first + 1'b1;
        if (!rst_n) {first, next} <= 0;
      end
      assign head = words[first];
      assign next_valid = push || (valid && !(pop && held == 1));
      assign one_free = {{32 - BITS{1'b0}}, held} == DEPTH - 1;
    end
  endgenerate
endmodule
