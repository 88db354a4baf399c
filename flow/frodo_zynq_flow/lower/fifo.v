// A stream. Its flags are registers, so no path leads through it within a cycle. The reader pops
// only what is valid. A writer that tests for room pushes only if there is some. One that does not
// starts no more work once the stream is `overfull`, and SLACK holds what it has under way.
module fifo #(
  parameter WIDTH = 1,
  parameter DEPTH = 2,
  parameter SLACK = 0
) (
  input wire clk,
  input wire reset,
  input wire [WIDTH-1:0] data,
  input wire push,
  output reg room,
  output reg overfull,
  output wire [WIDTH-1:0] head,
  input wire pop,
  output reg valid
);
  localparam WORDS = DEPTH + SLACK;
  localparam BITS = $clog2(WORDS + 1);
  localparam [BITS-1:0] FULL = DEPTH[BITS-1:0], ONE = 1;
  reg [BITS-1:0] held;
  wire next_valid, too_many;

  always @(posedge clk) begin
    if (push != pop) held <= pop ? held - ONE : held + ONE;
    if (push != pop) room <= pop ? SLACK == 0 || held <= FULL : room && held != FULL - ONE;
    overfull <= SLACK != 0 && too_many;
    valid <= next_valid;
    if (reset) {held, room, overfull, valid} <= {{BITS{1'b0}}, 3'b100};
  end

  generate
    if (WORDS == 1) begin : single
      reg [WIDTH-1:0] front;
      always @(posedge clk) if (room) front <= data;
      assign head = front;
      assign next_valid = push || (valid && !pop);
      assign too_many = 1'b0;
    end else if (WORDS == 2) begin : double
      reg [WIDTH-1:0] front, back;
      always @(posedge clk) begin
        if (room) back <= data;
        if (pop || !valid) front <= room ? data : back;
      end
      assign head = front;
      assign next_valid = push || !room || (valid && !pop);
      assign too_many = 1'b0;
    end else begin : ring
      // With slack, only the pointers count the words, since a count would wait for push and pop.
      localparam SPAN = $clog2(SLACK == 0 ? WORDS : WORDS + 1);
      localparam PLACES = WORDS > 64 ? 4 : $clog2(WORDS), POINTER = WORDS > 64 ? PLACES : SPAN;
      (* ram_style = "distributed" *) reg [WIDTH-1:0] words [0:(1 << PLACES) - 1];
      reg [POINTER-1:0] first, last, next;
      wire [POINTER-1:0] in_ring = next - first;
      // After a flipped bit the reader could run ahead on stale words, and fall back into step. So a
      // ring that was valid while empty stays valid, and its reader never comes to rest.
      reg overrun;
      wire enters;
      wire [WIDTH-1:0] entering;
      always @(posedge clk) begin
        if (enters) words[next[PLACES-1:0]] <= entering;
        if (enters) {last, next} <= {next, next + 1'b1};
        if (pop) first <= first + 1'b1;
        if (valid && first == next && (SLACK != 0 || room)) overrun <= 1;
        if (reset) {first, next, overrun} <= 0;
      end
      assign head = words[first[PLACES-1:0]];
      assign next_valid = enters || overrun || (valid && !(pop && first == last));

      if (WORDS <= 64) begin : shallow
        assign {enters, entering} = {push, data};
        assign too_many = in_ring > DEPTH[POINTER-1:0];
      end else begin : deep
        // A block RAM is slow and far away, so it feeds the ring, and the reader never waits on it.
        (* ram_style = "block", no_rw_check *)
        reg [WIDTH-1:0] backlog [0:(1 << SPAN) - 1];
        reg [SPAN-1:0] oldest, newest;
        wire [SPAN-1:0] in_backlog = newest - oldest;
        reg [WIDTH-1:0] word;
        reg fetched, ring_is_low;
        wire fetch = ring_is_low && oldest != newest;
        always @(posedge clk) begin
          if (push) backlog[newest] <= data;
          word <= backlog[oldest];
          if (push) newest <= newest + 1'b1;
          if (fetch) oldest <= oldest + 1'b1;
          fetched <= fetch;
          ring_is_low <= !in_ring[PLACES-1];
          if (reset) {oldest, newest, fetched} <= 0;
        end
        assign {enters, entering} = {fetched, word};
        assign too_many = in_backlog > DEPTH[SPAN-1:0];
      end
    end
  endgenerate
endmodule
