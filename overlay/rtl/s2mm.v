// Writes a packet to memory. A burst is announced only once all its beats are held here, so whatever
// the stream does, every burst can be finished. It stays within 128 aligned bytes.
module frodo_s2mm (
  input wire clk,
  input wire reset,

  input wire [31:0] address,
  input wire [25:0] length,
  input wire start,
  input wire stop,
  output wire quiet,
  output reg done,
  output wire [25:0] moved,
  output reg [2:0] failure,

  input wire tvalid,
  output wire tready,
  input wire [63:0] tdata,
  input wire [7:0] tkeep,  // only a packet's last beat may lack its upper bytes
  input wire tlast,

  output reg awvalid,
  input wire awready,
  output wire [31:0] awaddr,
  output reg [3:0] awlen,
  output reg wvalid,
  input wire wready,
  output wire [63:0] wdata,
  output wire [7:0] wstrb,
  output wire wlast,
  input wire bvalid,  // BREADY is always high
  input wire [1:0] bresp
);
  (* ram_style = "distributed" *) reg [72:0] beats [0:31];
  reg [4:0] head, whole, tail;  // the beats before `whole` belong to announced bursts
  reg [28:0] word, burst_word;
  reg [22:0] words_left, words_moved;
  reg [2:0] bytes_moved;
  reg [3:0] gathered;    // beats of the burst that is not yet announced
  reg [3:0] unanswered;  // announced bursts
  reg receiving, ended, full, room, plenty, at_boundary, announced, answered;

  wire [4:0] held = tail - head;
  wire closes = tlast || at_boundary;
  wire fits = !full || (tlast && !tkeep[length[2:0]]);
  wire arrives = tvalid && tready;
  wire stores = arrives && fits;
  wire announces = stores && closes;
  wire settled = unanswered == 0 && !announced;

  assign tready = receiving && room && !(closes && (awvalid || unanswered[3]));
  assign awaddr = {burst_word, 3'b0};
  assign {wlast, wstrb, wdata} = beats[head];
  assign moved = {words_moved, bytes_moved};
  assign quiet = settled && !receiving;

  function [2:0] bytes_in(input [7:0] keep);
    integer i;
    begin
      bytes_in = 0;
      for (i = 1; i < 8; i = i + 1) if (keep[i-1] && !keep[i]) bytes_in = i[2:0];
    end
  endfunction

  always @(posedge clk) begin
    // The place behind the last beat is always free.
    beats[tail] <= {closes, tkeep, tdata};
    room <= held < 29;
    if (arrives) begin
      tail <= tail + 1'b1;
      word <= word + 1'b1;
      at_boundary <= word[3:0] == 14;
      words_left <= words_left - 1'b1;
      full <= words_left == 1;
      words_moved <= words_moved + {22'b0, tkeep[7]};
      bytes_moved <= bytes_in(tkeep);
      gathered <= closes ? 4'b0 : gathered + 1'b1;
      if (tlast || full) receiving <= 0;
    end
    if (stop) receiving <= 0;

    awvalid <= announces || (awvalid && !awready);
    if (!awvalid) begin
      burst_word <= {word[28:4], word[3:0] - gathered};
      awlen <= gathered;
    end
    announced <= announces;
    if (announced) whole <= tail;
    if (wvalid && wready) head <= head + 1'b1;
    // WREADY comes late, so whether another beat follows is worked out a cycle ahead, cautiously.
    plenty <= whole - head > 5'd2;
    wvalid <= wvalid ? !wready || plenty : head != whole;
    answered <= bvalid;
    unanswered <= unanswered + {3'b0, announced} - {3'b0, answered};

    failure <= {bvalid && bresp == 2'b11, bvalid && bresp == 2'b10, arrives && !fits};
    done <= ended && settled && !stop && failure == 0;
    if (stores && tlast) ended <= 1;
    else if (settled || stop || failure != 0) ended <= 0;

    if (start) begin
      word <= address[31:3];
      at_boundary <= &address[6:3];
      words_left <= length[25:3];
      full <= length[25:3] == 0;
      {head, whole, tail, gathered, words_moved} <= 0;
      receiving <= 1;
    end
    if (reset) begin
      {receiving, ended, awvalid, wvalid, announced, unanswered, answered, done, failure} <= 0;
      {head, whole, tail} <= 0;
    end
  end
endmodule
